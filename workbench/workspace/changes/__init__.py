"""Differences between snapshots, and carrying them into a folder."""
