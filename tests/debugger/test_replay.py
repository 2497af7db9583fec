import shutil
import sqlite3
from contextlib import closing

from tests.support.model_server import Say
from tests.support.runs import Round, Script, shell, write
from workbench.core import history
from workbench.core.deciding import checks, turns
from workbench.core.replay import replay
from workbench.store.log.bodies import unpack
from workbench.store.log.reader import LogReader

CHANGES = [
    # The kind of event to change, what to change in it, and the kind at which a replay must notice.
    ("model_replied", ("PAYLOAD", "PAYLOAF"), "tool_started"),
    ("model_replied", ('"name":"write_file"', '"name":"edit_file"'), "tool_started"),
    ("model_replied", ("Make part 1", "Make part 9"), "contract_assigned"),
    ("model_replied", ('"met":true', '"met":false'), "verdict_reached"),
    ("model_replied", ("CLAIM", "CLAIN"), "work_reported"),
    ("tool_finished", ("OUT-42", "OUT-43"), "model_requested"),
    ("check_finished", ('"outcome":"passed"', '"outcome":"failed"'), "verdict_reached"),
    ("turn_started", ("This is round 1", "This is round 7"), "model_requested"),
    ("run_created", ('"autonomy":"full"', '"autonomy":"ask"'), "tool_started"),
    ("run_ended", ('"status":"verified"', '"status":"failed"'), "run_ended"),
]


def changed(run, copy, statement, *values):
    with closing(sqlite3.connect(run.log.path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
        target.create_function("unpack", 1, unpack)
        with target:
            assert target.execute(statement, values).rowcount
    with closing(LogReader(copy)) as log:
        return replay(log.one_by_one())


async def test_a_recording_replays_with_no_effect_and_any_change_to_it_diverges(desk, monkeypatch):
    steps = [write("a", "PAYLOAD"), Say("No call."), shell("echo OUT-$((40+2))")]
    run = await desk.play(
        Script(
            Round(steps, check="test -f a"), Round([shell("rm a")]), Round([write("a")], node="n1", check="test -f a")
        )
    )
    log, requests = list(run.log.records()), len(desk.server.requests)
    shutil.rmtree(desk.workspace)
    monkeypatch.setitem(turns._WHY_NO_CALL, "end", "Reworded.")
    monkeypatch.setattr(checks, "describe_check", lambda *_: "Reworded.")
    monkeypatch.setattr(history, "DROPPED", "Reworded.")
    result = run.debugger.replay()
    assert (result.diverged_at, result.events, len(desk.server.requests)) == (None, len(log), requests)

    for number, (kind, (old, new), noticed) in enumerate(CHANGES):
        first = next(r.seq for r in log if r.event.kind == kind and old in r.event.model_dump_json())
        update = "UPDATE events SET body = replace(unpack(body), ?, ?) WHERE seq = ?"
        seq = changed(run, desk.root / f"{number}.db", update, old, new, first).diverged_at
        assert seq == next(r.seq for r in log if r.seq >= first and r.event.kind == noticed), (kind, old)
    started = next(record.seq for record in log if record.event.kind == "tool_started")
    for name, statement in (("gap", "DELETE FROM events"), ("torn", "UPDATE events SET body = '{'")):
        assert changed(run, desk.root / f"{name}.db", f"{statement} WHERE seq = ?", started).diverged_at == started

    monkeypatch.setattr(turns, "MOST_SILENT_REPLIES", 1)  # an engine that decides otherwise
    result = run.debugger.replay()
    assert (result.expected, result.recorded) == ("turn_ended", "turn_noted")
