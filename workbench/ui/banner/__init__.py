"""Why the run waits, and the mend."""
