"""Invoices, in whole cents."""
