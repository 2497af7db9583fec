import os

from tests.support.systems import WINDOWS, link_if_possible
from tests.workspace.folders import Project
from workbench.core.config import REBUILDABLE
from workbench.store.objects import ObjectStore
from workbench.workspace.copying.copies import materialise
from workbench.workspace.snapshotting.snapshots import Snapshotter


def test_a_forks_snapshot_is_that_of_a_full_scan_and_sees_an_edit_of_the_same_size(tmp_path):
    project, copy = Project(tmp_path), tmp_path / "fork"
    project.write({f"src/{n}.py": "old" for n in range(20)} | {"node_modules/a.js": "", "tool": "x", "open": "y"})
    (project.root / "tool").chmod(0o4755)
    (project.root / "open").chmod(0o666)
    link_if_possible(project.root / "link", project.root / "src")
    tree, objects = project.take(), ObjectStore(tmp_path / "objects")

    def snapshotter(cache):
        return Snapshotter(objects, copy, REBUILDABLE, tmp_path / cache)

    seeded = snapshotter("fork.json")
    materialise(objects, tree, project.root, copy, on_restored=seeded.start_from)
    assert seeded.stamps().keys() - ({"tool"} if WINDOWS else set()) == {"open", *(f"src/{n}.py" for n in range(20))}
    (copy / "src/19.py").write_text("new")
    (copy / "src/3.py").unlink()
    first = seeded.take().tree
    assert first == snapshotter("none.json").take().tree != tree
    assert os.stat(copy / "open").st_nlink == 1

    (copy / "src/0.py").write_text("new")
    assert snapshotter("fork.json").take().tree == snapshotter("other.json").take().tree != first
