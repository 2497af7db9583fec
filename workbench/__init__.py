"""Horizon Workbench: supervise AI agents on long jobs."""
