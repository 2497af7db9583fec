"""What a run has used of its caps."""
