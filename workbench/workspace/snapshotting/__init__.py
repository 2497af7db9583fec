"""Taking and storing snapshots of a folder."""
