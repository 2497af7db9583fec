"""Errors of the window itself, and the report that a person may copy."""
