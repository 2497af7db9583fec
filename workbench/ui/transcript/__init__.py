"""The transcript: a run's events as rows, read from the log as they come into view."""
