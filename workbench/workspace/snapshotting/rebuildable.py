"""Which folders snapshots leave out, and a fingerprint of what is in them."""

import hashlib
import os
import stat
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from workbench.core.config import TOOL_CACHES
from workbench.system import fs

# These names are also given to source folders, so one of the marks must be there too.
MARKS = {
    "target": ("target/CACHEDIR.TAG", "Cargo.toml", "pom.xml", "build.sbt"),
    "venv": ("venv/pyvenv.cfg", "venv/conda-meta", "venv/CACHEDIR.TAG"),
}


def is_rebuildable(path: str, names: Collection[str], exists: Callable[[str], bool]) -> bool:
    """`path` names a real folder, and `exists` takes paths relative to that folder's parent."""
    name = path.rpartition("/")[2]
    if name not in names or ".git" in path.split("/"):
        return False
    return name not in MARKS or any(exists(mark) for mark in MARKS[name])


def fingerprint(root: Path, paths: Iterable[str]) -> str:
    digest = hashlib.sha256()
    ahead = sorted(paths)
    while ahead:
        path = ahead.pop()
        try:
            status = fs.lstat(f"{root}/{path}")
            if stat.S_ISDIR(status.st_mode):
                # Not a folder's times, which change when a tool cache appears in it.
                mark = str(status.st_mode)
                ahead += [f"{path}/{name}" for name in sorted(os.listdir(f"{root}/{path}")) if name not in TOOL_CACHES]
            else:
                mark = status_mark(status)
        except OSError as error:
            mark = f"error {error.errno}"
        digest.update(os.fsencode(f"{path}\0{mark}\0"))
    return digest.hexdigest()


def status_mark(status: os.stat_result) -> str:
    """Changes with every write, since no program can set the ctime."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
