"""Finds plugins, and calls them so that a broken one harms nothing else."""
