"""Looking into a run's past."""
