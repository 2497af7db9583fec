"""Edits the arguments of a call."""
