"""Gates, as inline cards."""
