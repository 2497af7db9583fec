"""What surrounds the panels: toolbar, status bar and notices."""
