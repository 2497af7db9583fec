"""Performs the actions that the core decides on, and logs what happened."""
