"""The tools that the core answers itself, and what becomes of a model's call."""
