"""Experiments: what they measured, and how to start one."""
