"""Marks for tests of what some systems lack."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress

import pytest

WINDOWS = sys.platform == "win32"


def _can_link() -> bool:
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("nowhere", f"{folder}/link")
        return os.path.islink(f"{folder}/link")
    return False


needs_links = pytest.mark.skipif(not _can_link(), reason="no symbolic link can be made here")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
needs_modes = pytest.mark.skipif(WINDOWS, reason="Windows has no modes or user ids")
needs_pipes = pytest.mark.skipif(WINDOWS, reason="Windows has no pipes or devices among files")
needs_any_name = pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes any bytes for a name")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it tests what only Linux has")
windows_only = pytest.mark.skipif(not WINDOWS, reason="it tests what only Windows has")
