"""Formats in which runs come and go."""
