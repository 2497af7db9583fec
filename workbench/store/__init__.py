"""What a home keeps on disk: logs, objects, the control database and settings."""
