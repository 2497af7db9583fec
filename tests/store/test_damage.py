import ctypes
import json
import os
import shutil
import sys

import pytest

from tests.support.stored import contents, sql
from workbench.client import Workbench
from workbench.client.doctor.findings import Check
from workbench.client.doctor.stored import stored_runs
from workbench.client.lasting.memory import Memories
from workbench.client.starting.founding import new_run, write_log
from workbench.store.log.index import round_of
from workbench.store.objects import MissingObject

PR_SET_SECUREBITS = 28
HARM = {
    "garbage": lambda log: log.write_text("not a database" * 100),
    "empty": lambda log: log.write_bytes(b""),
    "truncated": lambda log: os.truncate(log, log.stat().st_size // 2),
    "no log": lambda log: log.unlink(),
    "no folder": lambda log: shutil.rmtree(log.parent),
    "first body": lambda log: sql(log, "UPDATE events SET body = '{' WHERE seq = 1"),
    "last body": lambda log: sql(log, "UPDATE events SET body = x'00' WHERE seq = (SELECT max(seq) FROM events)"),
    "time": lambda log: sql(log, "UPDATE events SET at = 'x' WHERE seq = (SELECT max(seq) FROM events)"),
    "gap": lambda log: sql(log, "DELETE FROM events WHERE seq = 5"),
}


def findings(desk):
    found = stored_runs(Workbench(desk.home, desk.environ), Check("data", "Stored runs", list))
    return {each.name: each.detail for each in found if each.status != "ok"}


def troubles(desk):
    return {run.id: run.trouble for run in Workbench(desk.home, desk.environ).runs()}


def test_damaged_runs_are_named_everywhere_hide_no_other_and_can_be_deleted(desk, ids, command):
    harmed = {f"harmed{number}": harm for number, harm in enumerate(HARM.values())}
    for run in harmed:
        shutil.copytree(desk.home.run(ids["finished"]), desk.home.run(run))
    assert troubles(desk) == dict.fromkeys([*ids.values(), *harmed])
    for run, harm in harmed.items():
        harm(desk.home.log(run))
    objects = contents(desk.home.objects)

    assert troubles(desk) == dict.fromkeys(ids.values()) | dict.fromkeys(harmed, "damaged")
    code, listed = command("list")
    assert code == 0 and listed.count("Damaged") == len(harmed)
    for run in harmed:
        assert f"Run {run}: " in listed and "Restore it from a backup" in command("show", run)[1]
    assert set(findings(desk)) == {f"Run {run}" for run in harmed}
    assert "no space was freed" in command("delete", ids["trial"])[1] and contents(desk.home.objects) == objects
    assert [command("delete", run)[0] for run in harmed][-1] == 0
    assert troubles(desk) == {run: None for name, run in ids.items() if name != "trial"}


def test_a_log_that_is_put_back_opens_again_and_the_index_follows_it(desk, ids):
    bench, log = desk.workbench, desk.home.log(ids["finished"])
    HARM["garbage"](log)
    assert [run.id for run in bench.runs() if run.trouble] == [ids["finished"]]
    shutil.copyfile(desk.home.log(ids["gate"]), log)
    assert [(run.trouble, run.reason) for run in bench.runs() if run.id == ids["finished"]] == [(None, "gate")]


def test_a_bad_row_in_the_index_is_written_again_from_the_log(desk, ids):
    before = desk.workbench.runs()
    for run, bad in zip(ids.values(), ("'{'", "x'ff00'", "CAST(x'ff' AS TEXT)", "'[]'"), strict=False):
        sql(desk.home.control, f"UPDATE runs SET summary = {bad} WHERE id = ?", run)
    sql(desk.home.control, "DELETE FROM memory_marks")
    assert Memories(desk.workbench).items() and len(desk.workbench.link.control.runs()) == len(ids)
    assert Workbench(desk.home, desk.environ).runs() == before
    assert all(json.loads(entry.summary)["id"] == entry.id for entry in desk.workbench.link.control.runs())


@pytest.mark.parametrize("harm", ["missing", "corrupt"])
def test_the_doctor_finds_a_bad_object_and_the_list_then_says_so_until_it_is_back(desk, ids, command, harm):
    run = desk.workbench.run(ids["trial"])
    path = desk.home.objects / run.state().tree[:2] / run.state().tree[2:]
    whole = path.read_bytes()
    path.unlink()
    if harm == "corrupt":
        path.write_bytes(whole.replace(b"done", b"dune"))
        path.chmod(0o400)
    assert str(path) in findings(desk)[f"Run {run.id}"]
    assert troubles(desk) == dict.fromkeys(ids.values()) | {run.id: "damaged"}
    assert str(path) in command("show", run.id)[1]
    with pytest.raises(MissingObject):
        run.objects.get(run.state().tree)
    assert "no space was freed" in command("delete", ids["fork"])[1]
    run.objects.put(whole)
    assert findings(desk) == {} and troubles(desk)[run.id] is None


@pytest.mark.parametrize("harm", ["no log", "empty", "garbage", "one page"])
def test_the_runs_outlast_their_index(desk, ids, harm):
    before, control = desk.workbench.runs(), desk.home.control
    sleepers = desk.workbench.link.control.sleepers()
    if harm == "one page":
        [(page,)] = sql(control, "SELECT rootpage FROM sqlite_master WHERE name = 'runs'")
        with control.open("r+b") as file:
            file.seek((page - 1) * 4096)
            file.write(b"\xff" * 4096)
    else:
        HARM[harm](control)
    damaged = [control.read_bytes()] if harm in ("garbage", "one page") else []
    HARM["garbage"](desk.home.log(ids["gate"]))

    bench = Workbench(desk.home, desk.environ)
    runs = bench.runs()

    assert [run for run in runs if not run.trouble] == [run for run in before if run.id != ids["gate"]]
    assert [run.id for run in runs if run.trouble] == [ids["gate"]] and bench.link.control.sleepers() == sleepers
    assert [kept.read_bytes() for kept in desk.home.damaged_controls()] == damaged
    assert ("Control database" in findings(desk)) == bool(damaged)
    assert bool(Memories(bench).search("plain text files", statuses=["approved"]).items) == (harm == "one page")


def test_a_lost_index_does_not_renew_the_money_that_was_spent(desk, ids):
    query = "SELECT run, sum(nano_usd) FROM spend WHERE run IN (?, ?, ?, ?) GROUP BY run"
    runs = [ids[name] for name in ("budget", "sleeping", "fork", "opened")]
    spent = sql(desk.home.control, query, *runs)
    desk.home.control.unlink()
    desk.workbench.runs()
    assert sql(desk.home.control, query, *runs) == spent and len(spent) == 2


def test_half_of_a_log_that_is_still_being_written_is_no_run(desk, ids):
    link = desk.workbench.link
    with new_run(link) as draft:
        write_log(link, draft, desk.workbench.run(ids["gate"]).log.records(through=3), listed=False)
        assert draft not in troubles(desk)


@pytest.fixture
def modes_hold():
    """Root ignores modes, unless this thread gives that power up for a while."""
    if sys.platform != "linux":
        pytest.skip("It drops a capability of Linux.")
    libc, header, held = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, held)
    assert libc.capset(header, (ctypes.c_uint32 * 6)(held[0] & ~0b110, *held[1:])) == 0
    libc.prctl(PR_SET_SECUREBITS, 4)  # or `access` would give it back
    yield
    libc.prctl(PR_SET_SECUREBITS, 0)
    libc.capset(header, held)


def test_what_may_not_be_read_is_named_and_hides_no_other_run(desk, ids, command, modes_hold):
    assert not any(troubles(desk).values())
    tree = desk.workbench.run(ids["trial"]).state().tree
    folder, log = desk.home.run(ids["gate"]), desk.home.log(ids["fork"])
    snapshot = desk.home.objects / tree[:2] / tree[2:]
    for path in (folder, log, snapshot):
        path.chmod(0)

    assert {run for run, trouble in troubles(desk).items() if trouble} == {ids["gate"], ids["fork"]}
    assert set(findings(desk)) == {f"Run {ids[name]}" for name in ("gate", "fork", "trial")}
    for verb, name, path in (("show", "gate", folder), ("show", "fork", log), ("diff", "trial", snapshot)):
        code, said = command(verb, ids[name])
        assert code == 2 and "no permission" in said and f"{path}. " in said
    code, said = command("delete", ids["gate"])
    assert code == 2 and "Permission denied" in said
    assert command("service", "stop")[0] == 0


def test_a_sleeper_that_the_service_has_given_up_on_needs_a_person(desk, ids):
    bench, run = desk.workbench, ids["sleeping"]
    assert run not in [each.id for each in bench.inbox()]
    bench.link.control.set_fault(run, "Its worker died.")
    [listed] = [each for each in bench.inbox() if each.id == run]
    assert (listed.reason, listed.detail, bench.run(run).summary().reason) == ("stuck", "Its worker died.", "stuck")
    bench.link.control.set_fault(run, None)
    assert [each.status for each in bench.runs() if each.id == run] == ["sleeping"]


def test_a_missing_event_counts_to_the_round_of_the_one_before(desk, ids):
    run = desk.workbench.run(ids["finished"])
    rounds = [round_of(run.log, seq) for seq in range(1, run.log.last_seq() + 1)]
    sql(desk.home.log(run.id), "DELETE FROM events WHERE seq IN (1, 9)")
    assert (round_of(run.log, 1), round_of(run.log, 9)) == (0, rounds[7])
