"""Forking a run, and the changes to the original folder: rewind, apply and undo."""
