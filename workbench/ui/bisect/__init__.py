"""Finding where something went wrong: bisect and replay."""
