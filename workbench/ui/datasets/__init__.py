"""Training data from runs."""
