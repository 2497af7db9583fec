"""Marks for tests of what some systems lack."""

import ctypes
import os
import sys
import tempfile
from contextlib import suppress

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def _can_link() -> bool:
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("nowhere", f"{folder}/link")
        return os.path.islink(f"{folder}/link")
    return False


def link_if_possible(link, target) -> None:
    """For a test in which a link is one of several kinds of file."""
    if LINKS:
        link.symlink_to(target)


LINKS = _can_link()
needs_links = pytest.mark.skipif(not LINKS, reason="no symbolic link can be made here")
needs_fork = pytest.mark.skipif(WINDOWS, reason="Windows has no fork")
needs_modes = pytest.mark.skipif(WINDOWS, reason="Windows has no modes or user ids")
needs_pipes = pytest.mark.skipif(WINDOWS, reason="Windows has no pipes or devices among files")
needs_any_name = pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes any bytes for a name")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it tests what only Linux has")
windows_only = pytest.mark.skipif(not WINDOWS, reason="it tests what only Windows has")
