"""Memory across runs: facts, lessons and skills that a person has approved."""
