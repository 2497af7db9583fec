import errno
import os
import socket
import time

import pytest

from tests.support.systems import WINE, needs_links, needs_modes, needs_pipes
from tests.workspace.folders import Project, as_plain_user, describe, nest
from workbench.api.workplace import WorkplaceError
from workbench.system import fs
from workbench.workspace.changes.diffs import changes
from workbench.workspace.copying.mirror import restore
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.snapshotting.statcache import SECOND, learn
from workbench.workspace.snapshotting.trees import read_file, read_text, walk


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, large_file_bytes=1000)


@pytest.fixture
def long_after(monkeypatch):
    """Files were written long ago, so that the stat cache trusts them."""
    monkeypatch.setattr(time, "time_ns", lambda: int(time.time() + 60) * SECOND)


def paths(project, tree):
    return [path for path, _ in walk(project.objects, tree)]


def test_a_snapshot_holds_repositories_and_touches_nothing(project, tmp_path):
    project.write({".git/HEAD": "ref", ".git/refs/node_modules/x": "1", "lib/.git/HEAD": "ref", ".gitignore": "*"})
    (project.root / "empty").mkdir()
    everything = [project.root, *project.root.rglob("*")]
    before = [path.stat().st_ctime_ns for path in everything]
    restore(project.objects, project.take(), tmp_path / "copy")
    assert describe(tmp_path / "copy") == describe(project.root)
    assert [path.stat().st_ctime_ns for path in everything] == before


def test_equal_files_give_an_equal_tree_whatever_their_times_and_tool_caches(project):
    first = project.take({"a.py": "one"})
    assert project.take({"a.py": "two"}) != first
    assert project.take({"a.py": "one", "__pycache__/a.pyc": "x"}) == first


def test_a_same_size_edit_with_an_unchanged_mtime_is_seen(project, long_after):
    project.take({"a": "one"})
    before = fs.lstat(project.root / "a")
    while fs.lstat(project.root / "a").st_ctime_ns == before.st_ctime_ns:
        project.write({"a": "two"})
        os.utime(project.root / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read_file(project.objects, project.take(), "a") == b"two"


def test_a_file_read_in_the_tick_of_its_write_is_not_trusted(project):
    project.write({"a": "one"})
    status = (project.root / "a").stat()
    assert not learn(None, status, status.st_ctime_ns + 1_000_000, "ref", 3).settled
    assert learn(None, status, status.st_ctime_ns + 4 * SECOND, "ref", 3).settled


def test_a_new_worker_reads_only_the_files_that_changed(project, long_after, monkeypatch):
    project.take({"same": "1", "other": "2"})
    later = Project(project.base)
    read, put_open = [], later.objects.put_open
    monkeypatch.setattr(later.objects, "put_open", lambda file, room: read.append(file.read()) or put_open(file))
    later.take({"other": "three"})
    assert read == [b"three"]


@pytest.mark.parametrize("damage", ["", "[1,{", '[1,{"a":[1]}]', "7"])
def test_a_damaged_cache_only_costs_time(project, damage):
    tree = project.take({"a": "1"})
    (project.base / "cache.json").write_text(damage)
    assert Project(project.base).take() == tree


def test_a_cache_that_names_lost_objects_is_not_believed(project, long_after):
    project.take({"a": "1"})
    project.objects.leases.release()
    remove_tree(project.objects.root)
    later = Project(project.base)
    assert read_file(later.objects, later.take(), "a") == b"1"


def test_ambiguous_names_are_rebuildable_only_with_their_marks(project):
    kept = {"src/target/aim.py": "", "src/venv/make.py": ""}
    built = {
        "Cargo.toml": "",
        "target/x": "",
        "a/target/CACHEDIR.TAG": "",
        "venv/pyvenv.cfg": "",
        "a/node_modules/x": "",
    }
    tree = project.take(kept | built | {".mypy_cache/x": ""})
    assert project.snapshotter.live_folders() == ["a/node_modules", "a/target", "target", "venv"]
    assert [path for path, entry in walk(project.objects, tree) if entry.kind == "file"] == ["Cargo.toml", *kept]


def test_surroundings_follow_live_folders_but_not_their_tool_caches(project):
    project.take({".venv/lib/a.py": "1", "big": "x" * 1001})
    seen = [project.snapshotter.surroundings()]
    project.write({".venv/lib/__pycache__/a.pyc": "x", "source.py": ""})
    assert project.snapshotter.surroundings() == seen[0]
    for change in ({".venv/lib/a.py": "22"}, {".venv/lib/b.py": ""}, {"big": "x" * 1002}):
        project.write(change)
        seen.append(project.snapshotter.surroundings())
    assert len(set(seen)) == 4


def test_a_large_file_is_named_not_stored_and_its_change_shows(project):
    project.write({"data.bin": "x" * 1001})
    first = project.snapshotter.take()
    assert first.omitted == ("data.bin: too large to store (1,001 bytes; the limit is 1,000)",)
    assert project.snapshotter.live_folders() == ["data.bin"]
    assert read_file(project.objects, first.tree, "data.bin") is None
    changed = changes(project.objects, first.tree, project.take({"data.bin": "y" * 1002}))
    assert [(change.path, change.change) for change in changed] == [("data.bin", "modified")]


@needs_pipes
def test_pipes_and_sockets_are_named_in_a_bounded_list(project, monkeypatch):
    monkeypatch.chdir(project.root)
    for index in range(60):
        os.mkfifo(f"pipe{index}")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("a.sock")
    snapshot = project.snapshotter.take()
    assert snapshot.omitted[0] == "a.sock: a pipe, socket or device, not a regular file"
    assert (len(snapshot.omitted), snapshot.omitted[-1], paths(project, snapshot.tree)) == (51, "…: 11 more", [])


@needs_links
def test_links_are_kept_as_links_and_read_only_inside_the_snapshot(project):
    (project.base / "outside").write_text("no")
    links = {"loop": "loop", "here": ".", "AGENTS.md": "here/docs/../docs/a", "out": "../outside", "top": "/docs/a"}
    for name, target in links.items():
        (project.root / name).symlink_to(target)
    tree = project.take({"docs/a": "café".encode("latin-1")})
    assert [read_text(project.objects, tree, name) for name in links] == [None, None, "café", None, None]


@needs_pipes
def test_what_vanishes_or_turns_into_a_link_or_pipe_in_mid_scan_is_taken_as_it_ends_up(project, monkeypatch):
    project.write({"folder/a": "", "gone": "", "pipe": "", "../outside/secret": ""})
    swaps = {"folder": lambda path: path.symlink_to("../outside"), "gone": lambda path: None, "pipe": os.mkfifo}
    real_open = os.open

    def swap_then_open(name, *arguments, **options):
        if swap := swaps.pop(name, None):
            remove_tree(project.root / name)
            swap(project.root / name)
        return real_open(name, *arguments, **options)

    monkeypatch.setattr(os, "open", swap_then_open)
    assert [(path, entry.kind) for path, entry in walk(project.objects, project.take())] == [("folder", "link")]


@needs_modes
def test_unreadable_files_and_folders_are_named_and_the_rest_is_kept():
    printed = as_plain_user("""
project.write({"open": "1", "shut": "2", "vault/a": "3"})
(project.root / "shut").chmod(0)
(project.root / "vault").chmod(0)
snapshot = project.snapshotter.take()
Mirror(project.objects, base / "mirror").sync(snapshot.tree)
print(*snapshot.omitted, *describe(base / "mirror"), sep="\\n")
""")
    assert printed == "shut: unreadable (Permission denied)\nvault: unreadable (Permission denied)\nopen\n"


@pytest.mark.skipif(WINE, reason="Wine cannot tell the path of a folder past 260 characters")
def test_paths_longer_than_the_systems_limit_are_kept_and_bottomless_ones_are_named(project, tmp_path):
    nest(project.root, "n" * 100, 200)
    nest(project.root, "d", 1500)
    try:
        snapshot = project.snapshotter.take()
        assert [line.rpartition(": ")[2] for line in snapshot.omitted] == ["nested more than 200 folders deep"]
        (tmp_path / "copy").mkdir()
        copy = Project(tmp_path / "copy")
        restore(project.objects, snapshot.tree, copy.root)
        assert read_file(copy.objects, copy.take(), f"{'n' * 100}/" * 200 + "leaf") == b"deep"
    finally:
        remove_tree(project.root)
        remove_tree(tmp_path / "copy")


def test_the_quota_stops_a_snapshot_every_time_and_harms_no_earlier_one(tmp_path):
    project = Project(tmp_path, quota_bytes=1000)
    first = project.take({"a": "1"})
    for _ in range(2):
        with pytest.raises(WorkplaceError, match=r"quota of 1,000 bytes\. Delete old runs"):
            project.take({"bulk": "x" * 1000})
    assert project.objects.usage() <= 1000
    (project.root / "bulk").unlink()
    assert project.take() == first


def test_a_full_disk_is_a_cause_and_not_an_unreadable_file(project, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", full)
        with pytest.raises(WorkplaceError, match=r"No space left on device\. Free some space"):
            project.take({"a": "1"})
    assert read_file(project.objects, project.take(), "a") == b"1"


@pytest.mark.parametrize("leave_link", [False, True])
def test_a_moved_workspace_is_an_error_with_its_mend(project, leave_link):
    project.root.rename(project.base / "moved")
    if leave_link:
        project.root.symlink_to("moved")
    with pytest.raises(WorkplaceError, match="Put the folder back"):
        project.take()
