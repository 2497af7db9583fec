"""Verdicts, with their evidence."""
