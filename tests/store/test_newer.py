import asyncio
import json
import shutil

import pytest

from tests.support.runs import until
from tests.support.stored import contents, sql
from workbench.client.processes import background
from workbench.service.supervisor import supervise
from workbench.service.worker import work
from workbench.store import doorbell
from workbench.store.database import Newer
from workbench.store.locks import owner
from workbench.store.log.checkpoints import Loader, state_layout
from workbench.store.log.reader import LogReader
from workbench.store.log.refolding import Refolds

NEWER = {
    "format": "PRAGMA user_version = 99",
    # Both lie before the log's checkpoint, from which a fold would start.
    "kind": "UPDATE events SET kind = 'not_invented_yet' WHERE seq = 5",
    "version": "UPDATE events SET version = 99 WHERE kind = 'run_created'",
}


def stored(desk, run):
    return {path: data for path, data in contents(desk.home.run(run)).items() if path.name != "worker.lock"}


@pytest.mark.parametrize("change", NEWER)
async def test_a_newer_run_is_listed_refused_by_every_command_and_keeps_its_objects(desk, ids, command, change):
    run = ids["finished"]
    sql(desk.home.log(run), NEWER[change])
    before = stored(desk, run), contents(desk.home.objects)

    listed = {each["id"]: each["trouble"] for each in json.loads(command("list", "--json")[1])}
    assert listed == dict.fromkeys(ids.values()) | {run: "newer"}
    for verb, *more in (
        *([verb] for verb in ("show", "resume", "replay", "fork", "delete")),
        ("follow-up", "More."),
        ("relocate", desk.workspace),
        ("export", "--output", "out.workbench"),
    ):
        code, said = command(verb, run, *more)
        assert code == 2 and "newer Horizon Workbench" in said, verb
    with pytest.raises(Newer):
        await work(desk.home, run, {}, supervised=False)
    code, said = command("delete", ids["trial"])
    assert code == 2 and f"no space was freed, since another is unreadable: run {run}" in said
    assert (stored(desk, run), contents(desk.home.objects)) == before


def test_a_newer_run_does_not_ask_for_an_answer_that_cannot_be_given(desk, ids):
    sql(desk.home.log(ids["gate"]), NEWER["format"])
    waiting = [run.id for run in desk.workbench.inbox()]
    assert ids["budget"] in waiting and ids["gate"] not in waiting


def test_nothing_changes_in_a_home_whose_control_database_is_newer(desk, ids, command):
    sql(desk.home.control, NEWER["format"])
    (desk.workspace / "to be copied").write_text("x")
    before, run = contents(desk.root), ids["paused"]
    for words in (
        ["list"],
        *([verb, run] for verb in ("resume", "fork", "delete")),
        ["relocate", run, desk.workspace],
        ["run", "A goal.", *desk.flags(None)],
        ["run", "A goal.", "--copy", *desk.flags(None)],
        ["demo", "--headless"],
        ["bisect", run, "--check", "true"],
        ["import", "finished.workbench"],
        ["memory", "add", "A lesson."],
        ["service", "start"],
    ):
        code, said = command(*words)
        assert code == 2 and "newer Horizon Workbench (format 99)" in said, words
    assert contents(desk.root) == before


async def test_the_service_makes_way_once_a_later_version_has_upgraded_the_home(desk, ids):
    sql(desk.home.control, "UPDATE runs SET alarm = NULL")
    desk.home.service_stopped.unlink()
    service = asyncio.create_task(supervise(desk.home))
    await asyncio.to_thread(until, lambda: doorbell.ask(desk.home.service_socket, {"run": ids["gate"]}))
    sql(desk.home.control, NEWER["format"])
    with pytest.raises(Newer):
        await asyncio.wait_for(service, 10)
    assert owner(desk.home.service_lock) is None


def test_a_newer_cache_of_checkpoints_is_neither_read_nor_written(desk, ids):
    path = desk.home.log(ids["gate"])
    log, refolds, cache = LogReader(path), Refolds(path, Loader()), path.with_name(f"checkpoints-{state_layout()}.db")
    state = refolds.fold(log.records(), None, log.last_seq(), None)
    assert (refolds.load(state.seq, 0), sql(cache, "PRAGMA user_version")) == (state, [(1,)])
    sql(cache, NEWER["format"])
    before = cache.read_bytes()
    assert refolds.fold(log.records(), None, state.seq, None) == state
    assert (refolds.load(state.seq, 0), cache.read_bytes()) == (None, before)


@pytest.mark.slow
def test_the_service_gives_up_on_newer_and_damaged_runs_and_serves_the_others(desk, ids):
    control = desk.workbench.link.control
    sql(desk.home.log(ids["sleeping"]), NEWER["format"])
    desk.home.log(ids["gate"]).write_text("not a database" * 100)
    shutil.rmtree(desk.home.run(ids["fork"]))
    before, bad = desk.home.log(ids["sleeping"]).read_bytes(), [ids[name] for name in ("sleeping", "gate", "fork")]
    for run in bad:
        sql(desk.home.control, "UPDATE runs SET alarm = 1 WHERE id = ?", run)
    background.start(desk.workbench)
    desk.workbench.run(ids["paused"]).say("Still served.")
    until(lambda: all(control.run(run).fault for run in bad))
    assert desk.home.log(ids["sleeping"]).read_bytes() == before
