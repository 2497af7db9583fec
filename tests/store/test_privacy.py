import os
import stat

import pytest

from tests.support.runs import Round, Script, ask, shell, write
from workbench.client.exchanging.bundles import open_bundle, write_bundle
from workbench.client.history.errands import errand
from workbench.client.lasting.memory import Memories
from workbench.client.processes import webhook
from workbench.memory.items import USER
from workbench.store.home import Home


@pytest.fixture
def lax():
    before = os.umask(0)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.lstat().st_mode)


def open_to_others(home):
    """What commands write in a run's scratch folder keeps their umask, behind that private folder."""
    paths = [
        path for path in (home.root, *home.root.rglob("*")) if "scratch" not in path.relative_to(home.root).parts[:-1]
    ]
    return {str(path): oct(mode(path)) for path in paths if mode(path) & 0o077 and not path.is_socket()}


@pytest.mark.parametrize("served", [False, pytest.param(True, marks=pytest.mark.slow)])
async def test_all_in_a_used_home_is_private_whatever_the_umask_and_the_agents_files_are_not(lax, desk, served):
    desk.home.root.mkdir(mode=0o777)
    bench, found = desk.workbench, {}
    script = Script(Round([write("sub/a.txt"), shell("touch b.txt")]), ask("Which?"))
    script.before = lambda seen: found.update(open_to_others(desk.home)) if seen.role == "auditor" else None
    desk.cold()
    run = desk.start(script) if served else await desk.play(script)
    assert run.wait().reason == "question"
    webhook.token(bench)
    Memories(bench).add("When it is needed", USER, "skill", name="a-skill", body="Do it.")
    write_bundle(run, desk.root / "run.workbench")
    open_bundle(bench.link, desk.root / "run.workbench")
    run.fork()
    with errand(bench.link, like=run.id):
        found |= open_to_others(desk.home)
    bench.set_daily_cap(5)
    found |= open_to_others(desk.home)
    assert desk.home.log(run.id).with_name("log.db-wal").exists()
    bench.stop_service()
    assert found | open_to_others(desk.home) == {}
    assert [mode(desk.workspace / name) for name in ("sub", "sub/a.txt", "b.txt")] == [0o777, 0o666, 0o666]


def test_a_folder_that_has_other_uses_keeps_its_mode(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "person"))
    for name, given in (("person", 0o755), ("shared", 0o1777)):
        (folder := tmp_path.resolve() / name).mkdir()
        folder.chmod(given)
        Home(folder).create()
        assert (mode(folder), mode(folder / "runs")) == (given, 0o700)
