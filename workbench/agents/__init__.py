"""Outside agent programs in the roles of a run."""
