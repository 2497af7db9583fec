"""The centre of the window, while no run is open."""
