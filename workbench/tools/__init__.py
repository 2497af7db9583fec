"""The tools that the executor and the auditor call."""
