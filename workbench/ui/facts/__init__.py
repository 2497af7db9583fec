"""Verified facts."""
