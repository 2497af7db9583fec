"""Experiments: tasks in Harbor's format, tried over a grid of workflows, models and repeats."""
