"""Measuring agents: simulations and their reports."""
