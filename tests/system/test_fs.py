import os
import stat
import subprocess
import sys

import pytest

from tests.support.systems import WINDOWS, WINE, windows_only
from tests.tools.desk import Desk
from tests.workspace.folders import Project, describe
from workbench.api.workplace import WorkplaceError
from workbench.core.filenames import unfit_for_windows
from workbench.store.locks import own, owner
from workbench.system import fs, locking
from workbench.workspace.changes.checkout import apply
from workbench.workspace.copying.copies import copy_workspace
from workbench.workspace.copying.mirror import restore
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.snapshotting.statcache import SECOND, learn
from workbench.workspace.snapshotting.trees import Entry, encode_tree, walk

UNFIT = ["..\\out", "C:out", "a:stream", "NUL", "aux.c", "COM1 .txt", ".git.", "a ", "what?"]
_HOLD = """
import os, pathlib, sys
from workbench.store.locks import own
with own(pathlib.Path(sys.argv[1])):
    print(os.getpid(), flush=True)
    sys.stdin.read()
    os._exit(1)
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


def tree_of(project, files, mode=0o644):
    entries = {name: Entry("file", mode, len(data), project.objects.put(data)) for name, data in files.items()}
    return project.objects.put(encode_tree(entries))


def test_a_lock_names_its_owner_to_others_and_ends_with_it(tmp_path):
    path = tmp_path / "lock"
    with subprocess.Popen([sys.executable, "-c", _HOLD, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert int(child.stdout.readline()) == owner(path)
        with own(path, patience=0) as owned:
            assert not owned
    with own(path, patience=10) as owned:
        assert owned and owner(path) == os.getpid()
    assert owner(path) is None


def test_shared_locks_bar_only_an_exclusive_one(tmp_path):
    with locking.lockable(tmp_path / "lock") as writer:
        with locking.lockable(tmp_path / "lock") as first, locking.lockable(tmp_path / "lock") as second:
            assert locking.lock(first, shared=True) and locking.lock(second, shared=True, wait=False)
            assert not locking.lock(writer, wait=False)
        assert locking.lock(writer, wait=False)


def test_bytes_that_text_mode_would_change_survive_a_snapshot_and_a_restore(project):
    restore(project.objects, project.take({"é ü/a": b"a\nb\r\n\x1a\0c\x1a"}), project.base / "copy")
    assert (project.base / "copy/é ü/a").read_bytes() == b"a\nb\r\n\x1a\0c\x1a"


def test_read_only_files_are_restored_replaced_and_removed(project):
    first = tree_of(project, {"a": b"1", "b": b"1"}, 0o444)
    restore(project.objects, first, project.root)
    assert project.take() == first
    assert apply(project.objects, project.root, first, tree_of(project, {"a": b"2"}, 0o444)) == []
    assert describe(project.root) == {"a": (0o444, b"2")}
    remove_tree(project.root)
    assert not project.root.exists()


def test_a_file_with_no_ctime_is_never_trusted():
    status = os.stat_result([stat.S_IFREG] + [0] * 9, {"st_mtime_ns": SECOND, "st_ctime_ns": 0})
    assert not learn(None, status, 1000 * SECOND, "ref", 0).settled


def test_a_name_that_changes_only_its_case_is_checked_out(project):
    before = project.take({"readme": "1"})
    assert apply(project.objects, project.root, before, tree_of(project, {"README": b"1"})) == []
    assert os.listdir(project.root) == ["README"]


def test_names_that_the_disk_takes_for_one_overwrite_nothing(project):
    before = project.take({"a": "mine"})
    if not (project.root / "A").exists():
        pytest.skip("this disk tells case apart")
    both = tree_of(project, {"a": b"mine", "A": b"other"})
    assert [line[:2] for line in apply(project.objects, project.root, before, both)] == ["A:"]
    assert (project.root / "a").read_text() == "mine"
    with pytest.raises(WorkplaceError, match=r"differ only in case.*\(a\)"):
        restore(project.objects, both, project.base / "copy")


def test_names_that_windows_would_take_for_something_else_are_known():
    assert [name for name in (*UNFIT, "console", ".git", "a b.c", "com10") if unfit_for_windows(name)] == UNFIT


@windows_only
@pytest.mark.parametrize("name", UNFIT)
def test_such_a_name_in_a_snapshot_is_refused_and_nothing_is_written(project, name):
    with pytest.raises(WorkplaceError, match="Windows"):
        restore(project.objects, tree_of(project, {name: b"1"}), project.root)
    assert (os.listdir(project.root), (project.base / "out").exists()) == ([], False)


@windows_only
async def test_a_tool_that_cannot_replace_an_open_file_says_so_and_leaves_it_whole(tmp_path):
    desk = Desk(tmp_path)
    with (path := desk.put("a", "old")).open():
        assert (await desk.text("write_file", path="a", content="new")).startswith("Cannot write a:")
    assert (path.read_text(), os.listdir(desk.root)) == ("old", ["a"])


@pytest.mark.skipif(WINE, reason="Wine has no junctions")
def test_a_junction_or_a_link_to_a_folder_is_never_walked_into(project):
    project.write({"../outside/a": "1"})
    if WINDOWS:
        import _winapi

        _winapi.CreateJunction(str(project.base / "outside"), str(project.root / "way"))
    else:
        (project.root / "way").symlink_to(project.base / "outside")
    assert [(path, entry.kind) for path, entry in walk(project.objects, project.take())] == [("way", "link")]
    copy_workspace(project.root, project.base / "copy")
    assert fs.is_link(project.base / "copy/way")
    remove_tree(project.root)
    assert os.listdir(project.base / "outside") == ["a"]


def test_a_copys_virtualenv_names_the_copy_however_the_path_was_spelled(project):
    def lines(root):
        return f"{root / 'src'}\n{root.as_posix()}/src\n"

    site = ".venv/Lib/site-packages"
    project.write({".venv/pyvenv.cfg": "", f"{site}/a.pth": lines(project.root)})
    project.write({f"{site}/editable.py": repr(str(project.root / "src"))})
    copy_workspace(project.root, copy := project.base / "copy")
    assert (copy / site / "a.pth").read_text() == lines(copy)
    assert (copy / site / "editable.py").read_text() == repr(str(copy / "src"))
