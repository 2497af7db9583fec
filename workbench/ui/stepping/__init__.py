"""What a stopped run does next, and changing that."""
