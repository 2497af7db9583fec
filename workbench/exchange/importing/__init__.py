"""Reads the trajectories of other tools, one module a format, and turns them into events."""
