"""The background processes: one supervisor per home, one worker per awake run."""
