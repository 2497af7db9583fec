"""While you were away: what a run did since the person last looked at it."""
