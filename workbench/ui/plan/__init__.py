"""The plan tree."""
