"""The `.workbench` file: a run with all that it stored, for another machine."""
