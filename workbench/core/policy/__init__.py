"""Rules, levels and protected files: whether a call runs, waits at a gate or is refused."""
