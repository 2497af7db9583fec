"""Unified diffs, coloured."""
