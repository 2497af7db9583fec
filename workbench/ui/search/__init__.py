"""Full-text search in the window."""
