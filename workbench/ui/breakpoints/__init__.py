"""Breakpoints: the gutter, the panel and the form."""
