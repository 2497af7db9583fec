"""The centre of the window, while a run is open."""
