"""Commands, their output and their descendants."""
