import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.systems import needs_any_name, needs_links, needs_modes
from tests.workspace.folders import Project, as_plain_user, describe
from workbench.api.workplace import WorkplaceError
from workbench.system import fs
from workbench.workspace.copying.mirror import Mirror, restore
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.snapshotting.trees import Entry, encode_tree

# Few names, so that two trees often put different kinds of thing under the same one.
names = st.sampled_from(["a", "b", ".git", "new\nline", "\udcff", "é \\", "x" * 255])
files = st.tuples(st.sampled_from([0o644, 0o755, 0o400]), st.binary(max_size=8))
links = st.sampled_from(["a", "b", ".", "missing", "a/b", "\udcfe"])
folder_modes = st.sampled_from([0o755, 0o700, 0o555])
nodes = st.recursive(files | links, lambda inner: st.tuples(folder_modes, st.dictionaries(names, inner)), max_leaves=8)
trees = st.dictionaries(names, nodes, max_size=4)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def build(folder, tree):
    folder.mkdir()
    for name, node in tree.items():
        if isinstance(node, str):
            (folder / name).symlink_to(node)
            continue
        mode, content = node
        if isinstance(content, dict):
            build(folder / name, content)
        else:
            (folder / name).write_bytes(content)
        (folder / name).chmod(mode)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def mirror(project):
    return Mirror(project.objects, project.base / "mirror")


@needs_any_name
@seeded
@given(trees)
def test_snapshot_then_restore_is_the_identity(tree):
    with tempfile.TemporaryDirectory() as base:
        build(Path(base, "project"), tree)
        project = Project(Path(base))
        restore(project.objects, project.take(), project.base / "copy")
        assert describe(project.base / "copy") == describe(project.root)


@needs_any_name
@seeded
@given(st.lists(trees, min_size=2, max_size=3), st.booleans())
def test_a_sync_from_any_tree_to_any_other_equals_a_fresh_restore(steps, dated):
    with tempfile.TemporaryDirectory() as base:
        project = Project(Path(base))
        mirror = Mirror(project.objects, project.base / "mirror")
        for index, tree in enumerate(steps):
            remove_tree(project.root)
            build(project.root, tree)
            ref, fresh = project.take(), project.base / f"fresh{index}"
            mirror.sync(ref, project.snapshotter.stamps() if dated else None)
            restore(project.objects, ref, fresh)
            # A sync that fell back on starting afresh would have lost this.
            assert (mirror.folder / "witness").exists() == (index > 0)
            (mirror.folder / "witness").unlink(missing_ok=True)
            assert describe(mirror.folder) == describe(fresh) == describe(project.root)
            (mirror.folder / "witness").touch()


def test_a_sync_leaves_unchanged_files_alone_and_dates_changed_ones_now(project, mirror):
    mirror.sync(project.take({"src/same": "1", "src/other": "2"}))
    same = (mirror.folder / "src/same").stat()
    tree = project.take({"src/other": "3", "target/CACHEDIR.TAG": ""})
    mirror.sync(tree)
    assert (mirror.folder / "src/same").stat().st_ctime_ns == same.st_ctime_ns
    assert mtime(mirror.folder / "src/other") >= mtime(project.root / "target/CACHEDIR.TAG")


def mtime(path):
    return path.stat().st_mtime_ns


def test_with_stamps_sources_and_outputs_are_as_fresh_or_stale_as_in_the_workspace(project, mirror):
    times = {"fresh.c": 100, "fresh.o": 200, "stale.o": 300, "stale.c": 400}
    project.write(dict.fromkeys(times, "x"))
    for name, time in times.items():
        os.utime(project.root / name, (time, time))
    tree = project.take()
    mirror.sync(tree, project.snapshotter.stamps())
    assert {name: (mirror.folder / name).stat().st_mtime for name in times} == times
    os.utime(project.root / "fresh.c")
    assert project.take() == tree
    mirror.sync(tree, project.snapshotter.stamps())
    assert mtime(mirror.folder / "fresh.c") == mtime(project.root / "fresh.c")


def test_new_bytes_with_an_old_mtime_never_look_older_than_the_build(project, mirror):
    mirror.sync(project.take({"main.rs": "one", "target/CACHEDIR.TAG": ""}), project.snapshotter.stamps())
    project.write({"main.rs": "two"})
    os.utime(project.root / "main.rs", (100, 100))
    for _ in range(2):
        mirror.sync(project.take(), project.snapshotter.stamps())
        assert mtime(mirror.folder / "main.rs") >= mtime(project.root / "target/CACHEDIR.TAG")


def test_an_earlier_version_never_looks_older_than_the_build_of_a_later_one(project, mirror):
    early = project.take({"main.rs": "one"})
    mirror.sync(early, project.snapshotter.stamps())
    project.take({"main.rs": "two", "target/CACHEDIR.TAG": ""})
    mirror.sync(early, project.snapshotter.stamps())
    assert mtime(mirror.folder / "main.rs") > mtime(project.root / "target/CACHEDIR.TAG")


def test_a_sync_that_died_halfway_is_mended_by_the_next(project, mirror, monkeypatch):
    first = project.take({"a": "1", "b": "1"})
    expected = describe(project.root)
    mirror.sync(first)
    second = project.take({"a": "2", "b": "2"})

    def die(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fs, "utime", die)
        mirror.sync(second)
    mirror.sync(first)
    assert describe(mirror.folder) == expected


@needs_links
def test_a_link_in_the_mirror_is_never_written_through(project, mirror):
    (outside := project.base / "outside").mkdir()
    mirror.sync(project.take({"src/a": "1"}))
    remove_tree(mirror.folder / "src")
    (mirror.folder / "src").symlink_to(outside)
    mirror.sync(project.take({"src/b": "2"}))
    assert (describe(outside), describe(mirror.folder)) == ({}, describe(project.root))


@needs_modes
def test_read_only_and_closed_folders_are_synced_and_removed_without_privileges():
    printed = as_plain_user("""
project.write({"locked/inner/a": "1"})
mirror = Mirror(project.objects, base / "mirror")
for name in ("locked/inner", "locked"):
    (project.root / name).chmod(0o555)
mirror.sync(project.take())
mirror.sync(project.take({"locked/inner/a": "2"}), project.snapshotter.stamps())
print(describe(mirror.folder) == describe(project.root))
for name in ("locked/inner", "locked", "."):
    (mirror.folder / name).chmod(0)
remove_tree(mirror.folder)
print(mirror.folder.exists())
""")
    assert printed == "True\nFalse\n"


@needs_links
def test_removing_a_tree_spares_what_its_links_point_to(project):
    project.write({"keep": "1", "../view/a": ""})
    (project.base / "view/link").symlink_to(project.root)
    remove_tree(project.base / "view")
    remove_tree(project.base / "view/missing")
    assert ((project.base / "view").exists(), os.listdir(project.root)) == (False, ["keep"])


def test_restore_refuses_a_folder_that_is_not_empty(project):
    with pytest.raises(WorkplaceError, match="is not empty"):
        restore(project.objects, project.take({"a": "1"}), project.root)


def test_a_tree_whose_names_leave_the_folder_is_refused(project):
    tree = project.objects.put(encode_tree({"../out": Entry("file", 0o644, 1, project.objects.put(b"1"))}))
    with pytest.raises(WorkplaceError, match="is not a snapshot"):
        restore(project.objects, tree, project.root)
    assert not (project.base / "out").exists()
