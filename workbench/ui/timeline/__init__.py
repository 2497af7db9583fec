"""The timeline across the bottom of the window."""
