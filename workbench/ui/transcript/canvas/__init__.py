"""A scrolling, selectable surface for any number of rows. It knows nothing of runs."""
