"""This system's way to start commands so that all their descendants can be ended."""

import sys

if sys.platform == "win32":
    from workbench.workspace.running.jobbed import Starter, kept_server
else:
    from workbench.workspace.running.kept import Starter, kept_server

__all__ = ["Starter", "kept_server"]
