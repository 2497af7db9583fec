"""Prompts, icons and the demo, shipped as the package workbench_resources."""
