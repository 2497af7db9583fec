"""What each event looks like, as blocks. No module here lays out or paints."""
