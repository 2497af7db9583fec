"""The files as they were at the cursor, with blame."""
