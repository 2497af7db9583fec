"""Model providers, one folder per wire, and their prices."""
