"""Forces files to the disk."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

# Above this, one flush of the whole file system is cheaper than one for each file.
FEW = 64


def make_durable(root: Path, files: Collection[str]) -> None:
    """The files lie one folder below `root`, and their names become durable with them."""
    if len(files) > FEW and _sync_file_system(root):
        return
    for path in (*files, *{os.path.dirname(file) for file in files}, str(root)):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _sync_file_system(root: Path) -> bool:
    if sys.platform != "linux":
        return False
    import ctypes

    descriptor = os.open(root, os.O_RDONLY)
    try:
        return bool(ctypes.CDLL(None).syncfs(descriptor) == 0)
    finally:
        os.close(descriptor)
