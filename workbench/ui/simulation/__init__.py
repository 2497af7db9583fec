"""Running a scenario on a virtual clock."""
