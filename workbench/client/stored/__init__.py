"""Listing, checking, moving and deleting the runs of a home."""
