"""The protocols between the engine and its adapters."""
