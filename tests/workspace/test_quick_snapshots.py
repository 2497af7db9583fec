"""A quick snapshot, which trusts the system's notices, gives the same tree as a fresh scan."""

import os
import subprocess
from pathlib import Path

import pytest

from workbench.core.config import REBUILDABLE
from workbench.store.objects import ObjectStore
from workbench.system import fs
from workbench.workspace.copying.mirror import Mirror
from workbench.workspace.snapshotting import snapshots
from workbench.workspace.snapshotting.snapshots import Snapshotter

CHANGES = [
    "echo more >> a/b/one",
    "echo new > a/new; rm top; chmod +x a/b/two",
    "sed -i s/more/less/ a/b/one; mv a/b/two a/two",
    "ln -s b/one a/link; mkfifo a/pipe",
    "ln -sfn two a/link; rm a/pipe",
    "mkdir -p c/d; echo deep > c/d/file",
    "echo deeper >> c/d/file",
    "mv c a/b/c; echo moved >> a/b/c/d/file",
    "echo again >> a/b/c/d/file",
    "ln a/two a/b/twin; echo both >> a/b/twin",
    "ln a/two ../outside; rm a/b/twin",
    "echo from outside >> ../outside",
    "mv a/b/c ../gone; echo elsewhere >> ../gone/d/file",
    "mkdir target; echo built > target/out",
    "touch Cargo.toml",
    "rm Cargo.toml",
    "echo rebuilt >> target/out",
    "rm a/new; mkdir a/new; chmod 700 a/b",
    "rm -r a/b; echo file > a/b",
    "cd ..; mv files old; cp -a old files; echo replaced >> files/a/two",
    "echo last >> a/two",
]


@pytest.fixture
def watched(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "WATCH_FROM", 0)
    root, objects = tmp_path / "files", ObjectStore(tmp_path / "objects")
    (root / "a/b").mkdir(parents=True)
    for name in ("top", "a/b/one", "a/b/two"):
        (root / name).write_text(name)
    quick = Snapshotter(objects, root, REBUILDABLE, tmp_path / "cache")
    quick.take(quick=True)
    yield root, objects, quick, lambda: Snapshotter(objects, root, REBUILDABLE, Path(os.devnull, "none")).take()
    quick.close()


def test_it_follows_every_kind_of_change_and_so_does_a_mirror(watched):
    root, objects, quick, fresh = watched
    mirror = Mirror(objects, root.with_name("mirror"))
    for change in [*CHANGES, "touch a/two"]:
        subprocess.run(change, shell=True, cwd=root, check=True)
        taken = quick.take(quick=True)
        assert taken == fresh(), change
        mirror.sync(taken.tree, quick.stamps())
        for path, known in quick.stamps().items():
            copy = mirror.folder / path
            assert (copy.read_bytes(), copy.stat().st_mtime_ns) == ((root / path).read_bytes(), known.changed_ns)


def test_it_looks_at_no_folder_that_nobody_touched(watched, monkeypatch):
    root, _, quick, _ = watched
    before, looked, stat = quick.take(quick=True), [], fs.lstat
    monkeypatch.setattr(fs, "lstat", lambda path, **how: looked.append(path) or stat(path, **how))
    (root / "top").write_text("changed")
    assert quick.take(quick=True) != before
    assert "top" in looked and not {"a", "b", "one"} & set(looked)


def test_a_flood_that_overflows_the_queue_loses_nothing(watched):
    root, _, quick, fresh = watched
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
        os.utime(root / "a/b/one")
        os.utime(root / "a/b/two")
    (root / "top").write_text("after the flood")
    assert quick.take(quick=True) == fresh()


def test_a_thorough_one_finds_a_write_that_nobody_was_told_of(watched):
    root, _, quick, fresh = watched
    subprocess.run("ln top ../hidden; echo secret >> ../hidden; rm ../hidden", shell=True, cwd=root, check=True)
    assert quick.take() == fresh()


def test_a_workspace_without_folders_that_is_deleted_and_made_again_is_seen(watched):
    root, _, quick, fresh = watched
    for change in ("rm -r files/a", "rm -r files; mkdir files; echo new > files/new", "echo more >> files/new"):
        subprocess.run(change, shell=True, cwd=root.parent, check=True)
        assert quick.take(quick=True) == fresh(), change
