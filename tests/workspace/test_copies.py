import errno
import os
import shutil

import pytest

from tests.support.systems import link_if_possible, needs_links, needs_modes
from tests.workspace.folders import Project, as_plain_user, describe
from workbench.api.workplace import WorkplaceError
from workbench.core.errors import BadInput
from workbench.workspace.copying.copies import copy_workspace, materialise


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path.resolve(), large_file_bytes=1000)
    project.write({"a.txt": f"{project.root}/a\r\n", "bin/run": b"\0\xff", "big": "x" * 2000, "node_modules/m": "m"})
    (project.root / "bin/run").chmod(0o751)
    (project.root / "empty").mkdir(0o700)
    for name, target in {"near": "bin/run", "far": "/usr", "nowhere": "absent", "loop": "loop"}.items():
        link_if_possible(project.root / name, target)
    return project


def test_an_ordinary_tree_is_copied_byte_for_byte(project, make_copy):
    seen, files = [], describe(project.root)
    assert make_copy(project, project.base / "new/copy", progress=lambda *counts: seen.append(counts)) == []
    assert describe(project.base / "new/copy") == files == describe(project.root)
    assert seen == sorted(seen) and seen[0][0] == 1 and seen[-1][0] == seen[-1][1] >= 4


@pytest.mark.parametrize(
    "target", ["project", "project/inside", ".", pytest.param("alias/inside", marks=needs_links), "full", "full/file"]
)
def test_a_target_that_is_in_use_or_overlaps_is_refused(project, make_copy, target):
    (project.base / "full").mkdir()
    (project.base / "full/file").write_text("mine")
    link_if_possible(project.base / "alias", project.root)
    files = describe(project.root)
    with pytest.raises(BadInput, match=r"overlaps|not an empty folder"):
        make_copy(project, project.base / target)
    assert describe(project.root) == files and (project.base / "full/file").read_text() == "mine"


def test_a_copy_that_fails_or_is_called_off_leaves_nothing(project, make_copy, monkeypatch):
    def stop(done, _):
        if done == 3:
            raise KeyboardInterrupt

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(KeyboardInterrupt):
        make_copy(project, project.base / "new/copy", progress=stop)
    (project.base / "given").mkdir()
    monkeypatch.setattr(shutil, "copystat", full)
    with pytest.raises(WorkplaceError, match="No space left"):
        make_copy(project, project.base / "given")
    assert not (project.base / "new").exists() and os.listdir(project.base / "given") == []


@needs_links
def test_a_fork_has_the_snapshots_files_and_says_what_it_lacks(project):
    tree = project.take({"lost": "x" * 2000})
    (project.root / "lost").unlink()
    project.write({"a.txt": "later", "later": "", "big": "y" * 2000})
    copy = project.base / "copy"
    assert materialise(project.objects, tree, project.root, copy, rebuildable=False) == [
        "lost was not copied: no snapshot holds it, and the original no longer has it.",
        "node_modules was not copied: rebuildable folders were left out.",
        "big is too large to store and has changed, so the copy has it as it is now.",
    ]
    assert sorted(os.listdir(copy)) == ["a.txt", "big", "bin", "empty", "far", "loop", "near", "nowhere"]
    assert (copy / "a.txt").read_bytes() == f"{project.root}/a\r\n".encode()


@needs_links
def test_a_fork_needs_no_original_but_a_copy_does(project):
    tree = project.take()
    shutil.rmtree(project.root)
    assert len(materialise(project.objects, tree, project.root, project.base / "fork")) == 2
    assert (project.base / "fork/near").read_bytes() == b"\0\xff"
    with pytest.raises(BadInput, match="not a folder"):
        copy_workspace(project.root, project.base / "copy")


@needs_modes
def test_what_cannot_be_read_is_named_and_read_only_folders_come_along():
    script = """
project.write({"secret": "", "fixed/node_modules/m": "m"})
(project.root / "fixed/link").symlink_to(project.root / "fixed/node_modules")
(project.root / "fixed").chmod(0o555)
(project.root / "secret").chmod(0)
os.mkfifo(project.root / "pipe")
notes = copy_workspace(project.root, base / "a")
print(*notes, *materialise(project.objects, project.take(), project.root, base / "b"))
print([(os.path.realpath(base / n / "fixed/link/m") == f"{base}/{n}/fixed/node_modules/m") for n in "ab"])
"""
    assert as_plain_user(script, "from workbench.workspace.copying.copies import copy_workspace, materialise") == (
        "pipe was not copied: it is a pipe, socket or device. secret was not copied: it cannot be read. "
        "secret was not copied: the snapshot could not read it.\n[True, True]\n"
    )
