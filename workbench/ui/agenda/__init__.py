"""Who sleeps until when, and what wakes a run."""
