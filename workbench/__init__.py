"""Horizon Workbench: supervise AI agents on long jobs. Scripts use `workbench.client`."""
