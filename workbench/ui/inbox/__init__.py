"""What waits for the person, over all runs."""
