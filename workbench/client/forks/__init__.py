"""Forks, best of N, and bringing their results back."""
