import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.rig import MACHINES, Rig, put, until
from workbench.api.workplace import WorkplaceError

PROJECT = Path(__file__).parents[3]
WORKER = """
import asyncio, pathlib, sys
from tests.support.rig import Rig
rig = Rig(pathlib.Path(sys.argv[1]), sys.argv[2])
asyncio.run(rig.shell(f"(setsid {rig.nap} &); {rig.nap}"))
"""


@pytest.fixture
async def worker(rig):
    with subprocess.Popen([sys.executable, "-c", WORKER, rig.root, rig.machine], cwd=PROJECT) as process:
        try:
            await until(lambda: len(rig.nappers()) == 2)
            yield psutil.Process(process.pid)
        finally:
            process.kill()


@pytest.mark.parametrize("machine", ["overlays", "sandbox off"])
async def test_commands_die_with_a_killed_worker(rig, worker):
    worker.kill()
    await until(lambda: not rig.nappers())


@pytest.mark.parametrize("machine", MACHINES)
async def test_prepare_ends_the_runs_orphans_and_nothing_else(rig, worker):
    (rig.root / "other").mkdir()
    other = Rig(rig.root / "other", rig.machine)  # another home, with the same run id
    try:
        await other.call("start_process", command=f"echo up; {other.nap}")
        await until(other.nappers)
        worker.suspend()
        for process in (*worker.children(), worker):  # the keeper too, so that nobody is left to tidy up
            process.kill()
        assert len(rig.nappers()) == 2
        await rig.open()
        assert (len(rig.nappers()), len(other.nappers())) == (0, 1)
    finally:
        await other.close()


@pytest.mark.parametrize("machine", ["sandbox off"])
async def test_a_command_that_kills_its_keeper_is_still_ended(rig):
    result = await rig.shell(f"setsid {rig.nap} & kill -9 $PPID; {rig.nap}")
    assert result.exit_code == 137 and rig.nappers() == []


@pytest.mark.parametrize("machine", MACHINES)
async def test_a_moved_workspace_is_reported_and_never_recreated(rig):
    view = await rig.view()
    rig.workspace.rename(rig.root / "moved")
    for attempt in (
        rig.shell("true"),
        rig.shell("true", view),
        rig.call("write_file", path="a/b.txt", content=""),
        rig.place.run_check("true", view.tree),
        rig.place.snapshot(),
        rig.open(),
    ):
        with pytest.raises(WorkplaceError, match="moved, deleted or replaced"):
            await attempt
    assert not rig.workspace.exists()
    (rig.root / "moved").rename(rig.workspace)
    assert await rig.says("echo back") == "back"


async def test_a_workspace_replaced_by_a_link_is_not_followed(rig):
    await rig.open()
    rig.workspace.rmdir()
    rig.workspace.symlink_to(rig.user)
    with pytest.raises(WorkplaceError, match="replaced"):
        await rig.shell("touch a")


async def test_a_full_disk_is_reported_before_a_command_runs(rig, monkeypatch):
    await rig.open()
    full = shutil.disk_usage(rig.root)._replace(total=100, used=100, free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(WorkplaceError, match="is full"):
        await rig.shell("touch a")
    assert list(rig.workspace.iterdir()) == []


async def test_a_disk_that_fills_while_output_is_stored_is_reported(rig, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    await rig.open()
    monkeypatch.setattr(rig.objects, "put", fail)
    with pytest.raises(WorkplaceError, match="disk is full"):
        await rig.shell("seq 9000")


@pytest.mark.parametrize("machine", ["old bubblewrap"])
async def test_a_sandbox_that_breaks_is_not_blamed_on_the_check(rig):
    await rig.open()
    put(rig.root / "machine/bwrap", "#!/bin/sh\necho 'bwrap: no more namespaces' >&2; exit 1\n")
    with pytest.raises(WorkplaceError, match="no more namespaces"):
        await rig.check("true")


async def test_close_discards_the_views_and_leaks_nothing(rig):
    process = psutil.Process()
    await rig.check("true")
    await rig.place.close()
    descriptors, children = process.num_fds(), process.children()
    await rig.shell("touch /tmp/kept; mkdir -m 0 locked", await rig.view())
    await rig.call("start_process", command=f"echo up; {rig.nap}")
    await rig.place.close()
    assert process.num_fds() <= descriptors and process.children() == children
    assert not (rig.home.scratch("r1") / "views").exists() and (rig.home.scratch("r1") / "tmp").is_dir()
