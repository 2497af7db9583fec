"""Runs as training data, in TRL's conversational formats."""
