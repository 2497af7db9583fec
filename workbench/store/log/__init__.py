"""A run's log: its events, indexes and checkpoints."""
