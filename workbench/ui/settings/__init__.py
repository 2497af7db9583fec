"""Servers, keys and prices."""
