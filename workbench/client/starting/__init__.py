"""From what a person asks for to a new run."""
