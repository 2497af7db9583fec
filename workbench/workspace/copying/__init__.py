"""Folders made from a snapshot or from another folder."""
