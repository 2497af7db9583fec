"""A very small blog engine."""
