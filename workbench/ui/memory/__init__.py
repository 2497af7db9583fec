"""Memory: what is kept across runs, and what the open run remembers of its own past."""
