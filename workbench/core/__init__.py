"""Events, state, fold and decide. Nothing here does I/O."""
