"""Runs come into the window, and leave it."""
