"""Writes a run for other tools and for people: one package for each format."""
