"""Runs into and out of a home."""
