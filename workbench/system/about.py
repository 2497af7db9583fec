"""Which build this is, and what it runs on. The version is written in pyproject.toml alone."""

import platform
import sys
from functools import cache
from importlib import metadata

from workbench.system.itself import STAND_ALONE

NAME = "Horizon Workbench"
DISTRIBUTION = "horizon-workbench"


@cache
def version() -> str:
    try:
        return metadata.version(DISTRIBUTION)
    except metadata.PackageNotFoundError:  # a checkout on the path, with no install
        return "unknown"


def facts() -> str:
    """What a report of a fault needs first."""
    build = " (stand-alone build)" if STAND_ALONE else ""
    core = sys.modules.get("PySide6.QtCore")  # asking for it must not load it
    qt = f", Qt {core.qVersion()}" if core else ""
    system = f"{platform.system()} {platform.release()}, {platform.machine()}"
    return f"Version {version()}{build}\nPython {platform.python_version()}{qt}\n{system}"
