import errno
import itertools
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.systems import link_if_possible, needs_fork, needs_links, needs_modes
from tests.workspace.folders import Project, as_plain_user, describe
from workbench.api.workplace import WorkplaceError
from workbench.workspace.changes.checkout import apply
from workbench.workspace.changes.rollback import roll_back


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve(), large_file_bytes=1000)


def every_kind_of_change(project):
    """Returns the tree before, the tree after, and the files before."""
    root = project.root
    (root / "empty").mkdir(0o750)
    link_if_possible(root / "link", "edited")
    first = {"edited": "1", "run": "", "gone/deep/a": "a", "file": "f", "folder/a": "a", ".git/a": "1", ".git/b": "1"}
    before, files = project.take(first), describe(root)
    for name in ("gone", "folder", "empty"):
        shutil.rmtree(root / name)
    for name in ("file", "link"):
        (root / name).unlink(missing_ok=True)
    link_if_possible(root / "link", "run")
    (root / "run").chmod(0o755)
    second = {"edited": "2", "new/deep/b": "b", "file/a": "a", "folder": "f", ".git/a": "2", ".git/b": "2"}
    return before, project.take(second), files


def test_a_folder_is_brought_to_a_tree_and_back(project):
    before, after, files = every_kind_of_change(project)
    later = describe(project.root)
    for _ in range(2):
        assert (apply(project.objects, project.root, after, before), describe(project.root)) == ([], files)
    assert (apply(project.objects, project.root, before, after), describe(project.root)) == ([], later)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("whole_rollback", [False, True])
@needs_fork
def test_running_again_finishes_the_job_wherever_the_process_died(tmp_path, whole_rollback):
    def run(project, before, after):
        if whole_rollback:
            return roll_back(project.objects, project.snapshotter, project.root, [(before, after)], git=True).conflicts
        return apply(project.objects, project.root, after, before)

    def die_at(limit):
        calls = itertools.count()
        events = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.chown")
        sys.addaudithook(lambda event, _: os._exit(9) if event in events and next(calls) == limit else None)

    for limit in itertools.count():
        (tmp_path / str(limit)).mkdir()
        project = Project(tmp_path.resolve() / str(limit))
        before, after, files = every_kind_of_change(project)
        if not (child := os.fork()):
            try:
                die_at(limit)
                run(project, before, after)
            finally:
                os._exit(0)
        died = os.waitpid(child, 0)[1]
        assert (list(run(project, before, after)), describe(project.root)) == ([], files), limit
        if not died:
            break
    assert limit > 20


def test_what_changed_since_the_snapshot_is_left_and_reported(project):
    before = project.take({"edited": "1", "deleted": "1", "fine": "1"})
    (project.root / "deleted").unlink()
    after = project.take({"edited": "2", "added": "2", "fine": "2", "d/a": "2"})
    mine = dict.fromkeys(("added", "d/mine", "deleted", "edited"), "3")
    project.write(mine)
    conflicts = apply(project.objects, project.root, after, before)
    assert sorted(conflict.partition(":")[0] for conflict in conflicts) == ["added", "d", "deleted", "edited"]
    assert {name: (project.root / name).read_text() for name in (*mine, "fine")} == mine | {"fine": "1"}


@needs_links
def test_nothing_is_written_or_deleted_through_a_link(project, tmp_path):
    before = project.take({"d/a": "1", "f": "1", "hard": "1"})
    after = project.take({"d/a": "2", "d/b": "2", "f": "2", "hard": "2", "new/a": "2"})
    (outside := tmp_path / "outside").mkdir()
    for name in ("d", "f", "new"):
        (project.root / name).rename(outside / name)
        (project.root / name).symlink_to(outside / name)
    os.link(project.root / "hard", outside / "hard")
    files = describe(outside)
    conflicts = apply(project.objects, project.root, after, before)
    assert sorted(conflict.partition(":")[0] for conflict in conflicts) == ["d", "f", "new"]
    assert describe(outside) == files


def test_what_no_snapshot_holds_is_never_deleted(project):
    before = project.take()
    after = project.take({"big": "x" * 2000, "a/node_modules/m": "m", "b/c/__pycache__/p": "p", "b/c/m.py": ""})
    conflicts = apply(project.objects, project.root, after, before)
    assert [conflict.partition(":")[0] for conflict in conflicts] == ["a/node_modules", "big"]
    left = [name for name in sorted(describe(project.root)) if (project.root / name).is_file()]
    assert left == ["a/node_modules/m", "b/c/__pycache__/p", "big"]


def test_a_repository_that_moved_on_is_not_touched_at_all(project):
    before, after = project.take({".git/HEAD": "1"}), project.take({".git/HEAD": "2", ".git/objects/o": "o"})
    project.write({".git/refs/mine": "o"})
    files = describe(project.root)
    (conflict,) = apply(project.objects, project.root, after, before)
    assert conflict.startswith(".git: ") and describe(project.root) == files


def test_only_changed_files_get_a_fresh_time_and_python_sees_them(project):
    def value():
        command = [sys.executable, "-E", "-c", "import m; print(m.x)"]
        return subprocess.check_output(command, cwd=project.root, text=True)

    before, after = project.take({"m.py": "x = 1", "same": ""}), project.take({"m.py": "x = 2"})
    os.utime(project.root / "same", (5, 5))
    assert value() == "2\n"
    written = (project.root / "m.py").stat().st_mtime
    apply(project.objects, project.root, after, before)
    assert (project.root / "m.py").stat().st_mtime > written
    assert (value(), (project.root / "same").stat().st_mtime) == ("1\n", 5)


def test_a_full_disk_leaves_the_file_whole(project, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, after = project.take({"a": "1"}), project.take({"a": "2"})
    files = describe(project.root)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WorkplaceError, match="disk is full"):
        apply(project.objects, project.root, after, before)
    assert describe(project.root) == files


@needs_modes
def test_read_only_folders_are_changed_and_keep_their_mode():
    script = """
project.write({"kept/a": "1"})
(project.root / "kept").chmod(0o555)
before, files = project.take(), describe(project.root)
project.write({"kept/a": "2", "new/b": "b"})
(project.root / "new").chmod(0o500)
print(apply(project.objects, project.root, project.take(), before), describe(project.root) == files)
"""
    assert as_plain_user(script, "from workbench.workspace.changes.checkout import apply") == "[] True\n"
