"""What a person's commands do to a run."""
