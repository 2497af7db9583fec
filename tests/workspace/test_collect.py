import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.workspace.folders import Project, describe
from workbench.store.objects import ObjectStore
from workbench.workspace.copying.mirror import Mirror, restore
from workbench.workspace.snapshotting.collect import collect, reachable
from workbench.workspace.snapshotting.trees import find, read_file


def sweep(objects, keep):
    return collect(objects, lambda: ((), keep))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_deleting_a_run_frees_what_only_it_needed(project):
    objects = project.objects
    kept = project.take({"src/shared": "both", "own": "first"})
    dropped, output = project.take({"own": "second"}), objects.put(b"output")
    size, usage = objects.size(dropped) + len("second"), objects.usage()
    objects.leases.release()
    assert sweep(objects, reachable(objects, [kept], [output])) == size
    assert (objects.has(dropped), objects.get(output), objects.usage()) == (False, b"output", usage - size)
    assert read_file(objects, kept, "src/shared") == b"both"


def test_a_file_with_the_bytes_of_a_tree_does_not_hide_that_tree(project):
    tree = project.take({"src/a": "1"})
    folder, file = (find(project.objects, tree, path).ref for path in ("src", "src/a"))
    assert reachable(project.objects, [tree], [folder]) == {tree, folder, file}


def test_what_a_worker_has_not_logged_is_kept_until_it_dies(project):
    script = (
        "import sys, pathlib; from workbench.store.objects import ObjectStore\n"
        "store = ObjectStore(pathlib.Path(sys.argv[1])); print(store.put(b'unlogged'), flush=True); input()"
    )
    command = [sys.executable, "-c", script, project.objects.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        ref = worker.stdout.readline().strip()
        assert (sweep(project.objects, set()), project.objects.has(ref)) == (0, True)
        worker.kill()
    assert (sweep(project.objects, set()), project.objects.has(ref)) == (8, False)


def test_a_sweep_spares_what_a_live_workers_stat_cache_names(project, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: int(time.time() + 60) * 10**9)
    project.take({"src/a": "cached"})
    project.objects.leases.release()
    worker = Project(project.base)
    worker.take()
    sweep(project.objects, set())
    assert read_file(worker.objects, worker.take({"b": ""}), "src/a") == b"cached"


def test_snapshots_stay_whole_while_sweeps_run(project):
    sweeper = ObjectStore(project.objects.root)

    def work():
        for index in range(30):
            project.objects.leases.release()
            tree = project.take({"same": "same", f"src/{index % 3}": str(index % 5)})
            restore(project.objects, tree, project.base / f"copy{index}")
            assert describe(project.base / f"copy{index}") == describe(project.root)

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        while not working.done():
            sweep(sweeper, set())
        working.result()


def test_nothing_is_freed_when_the_roots_cannot_be_read(project):
    tree = project.take({"a": "1"})
    project.objects.leases.release()
    with pytest.raises(FileNotFoundError):
        collect(project.objects, lambda: ((project.base / "log").read_text().split(), ()))
    assert read_file(project.objects, tree, "a") == b"1"


def test_a_mirror_whose_tree_was_swept_starts_afresh(project):
    mirror = Mirror(project.objects, project.base / "mirror")
    mirror.sync(project.take({"a": "1"}))
    project.objects.leases.release()
    sweep(project.objects, set())
    mirror.sync(project.take({"a": "2"}))
    assert describe(mirror.folder) == describe(project.root)
