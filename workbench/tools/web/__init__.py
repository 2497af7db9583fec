"""Research: fetching pages, keeping them for the auditor, and searching."""
