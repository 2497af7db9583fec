"""Months of a standing goal on a virtual clock."""
