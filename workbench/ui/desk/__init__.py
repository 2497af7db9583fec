"""A long-lived run's messages, notebook, calendar and contacts."""
