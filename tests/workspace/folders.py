"""Real folders for the snapshot tests."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

from workbench.core.config import REBUILDABLE
from workbench.store.objects import ObjectStore
from workbench.system import fs
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.snapshotting.snapshots import Snapshotter


class Project:
    def __init__(self, base: Path, **options: int) -> None:
        self.base = base
        self.root = base / "project"
        self.root.mkdir(exist_ok=True)
        self.objects = ObjectStore(base / "objects")
        self.snapshotter = Snapshotter(self.objects, self.root, REBUILDABLE, base / "cache.json", **options)

    def write(self, files: dict[str, str | bytes]) -> None:
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def take(self, files: dict[str, str | bytes] | None = None) -> str:
        self.write(files or {})
        return self.snapshotter.take().tree


def describe(root: Path) -> dict[str, object]:
    """All that a snapshot promises to keep, read without the code under test."""
    found: dict[str, object] = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            mode = stat.S_IMODE(path.lstat().st_mode)
            what = os.readlink(path) if path.is_symlink() else (mode, None if path.is_dir() else path.read_bytes())
            found[path.relative_to(root).as_posix()] = what
    return found


def nest(root: Path, name: str, depth: int) -> None:
    """Puts a file named leaf under `depth` folders, which may be more than a path can spell."""
    folder = fs.open_folder(root)
    for _ in range(depth):
        fs.mkdir(name, dir_fd=folder)
        outer, folder = folder, fs.open_folder(name, dir_fd=folder)
        os.close(outer)
    with open(fs.open_file("leaf", os.O_WRONLY | os.O_CREAT, 0o644, dir_fd=folder), "w") as leaf:
        leaf.write("deep")
    os.close(folder)


_UNPRIVILEGED = """
import ctypes, os, sys
from pathlib import Path
from tests.workspace.folders import Project, describe
from workbench.core.results import Snapshot
from workbench.workspace.copying.mirror import Mirror
from workbench.workspace.copying.removal import remove_tree

Snapshot(tree="")  # pydantic imports on first use, and the interpreter may be readable by root alone
base = Path(sys.argv[1])
if os.getuid() == 0:
    os.chown(base, 65534, 65534)
    os.setgid(65534)
    os.setuid(65534)
project = Project(base)
"""


def as_plain_user(script: str, imports: str = "") -> str:
    """Runs a script where modes are enforced, as they are not for root, and returns what it printed."""
    base = Path(tempfile.mkdtemp()).resolve()
    try:
        command = [sys.executable, "-c", imports + _UNPRIVILEGED + script, str(base)]
        done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    finally:
        remove_tree(base)
    assert done.returncode == 0, done.stderr
    return done.stdout
