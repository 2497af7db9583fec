"""A run's files and processes: snapshots, diffs, the sandbox and throw-away views."""
