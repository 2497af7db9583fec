import os
import subprocess
import sys
import textwrap

import psutil
import pytest

from tests.support.runs import Round, Script, ask, events, shell, until, write
from tests.survival.processes import kill, service
from workbench.client import Workbench
from workbench.client.lasting import agenda
from workbench.client.processes import background
from workbench.core import commands as c
from workbench.core.errors import BadInput
from workbench.service import own_writes
from workbench.service.file_changes import examine
from workbench.service.scanning import Scan
from workbench.store import wakes
from workbench.store.home import Home
from workbench.store.locks import owner

SLEEP = [("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Nothing to do."})]


def heard(run):
    return [event.text for event in events(run, "wake_received")]


def asleep(run, times):
    until(lambda: len(events(run, "sleep_began")) >= times and run.summary().status == "sleeping")


def put(path, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def look(desk, run):
    """What the service does when it hears of a change."""
    finding = examine(desk.home, run.id, lambda folder, name: None)
    desk.workbench.link.control.write(finding.store)
    return {os.path.relpath(path, desk.workspace): how for path, how in finding.changes.items()}


def test_a_burst_of_changes_is_one_event_and_so_is_what_changed_while_the_service_was_down(desk):
    inbox = desk.root / "not yet" / "inbox"
    script = Script(Round([write("notes/own.txt")]), SLEEP, SLEEP, SLEEP, SLEEP)
    run = desk.start(script, watch=[f"{inbox}/*.csv", "notes"])
    asleep(run, 1)
    until(lambda: background.status(desk.workbench).watching == 1)
    for name in ("a.csv", "b.csv", "other.txt"):
        put(desk.root / "staged" / "inbox" / name)
    (desk.root / "staged").rename(inbox.parent)
    asleep(run, 2)
    assert heard(run) == [f"2 watched files changed.\nadded: {inbox}/a.csv\nadded: {inbox}/b.csv"]
    assert f"added: {inbox}/b.csv" in desk.seen("manager")[-1].opening

    desk.workbench.stop_service()
    (inbox / "a.csv").unlink()
    put(desk.workspace / "notes/own.txt", "by the person")
    assert desk.cli_json("service", "status")["pid"] is None
    assert background.start_if_needed(desk.workbench)
    asleep(run, 3)
    kill(service(desk))
    background.start(desk.workbench)
    until(lambda: background.status(desk.workbench).watching == 1)
    assert heard(run)[1:] == [
        f"2 watched files changed.\nchanged: {desk.workspace}/notes/own.txt\nremoved: {inbox}/a.csv"
    ]
    assert background.status(desk.workbench).pending_events == 0


async def test_a_runs_own_writes_do_not_wake_it_but_anothers_in_mid_turn_do(desk, monkeypatch):
    monkeypatch.setattr(own_writes, "_TICK", 60)  # so that times cannot tell, as when a call follows at once
    for name in ("old", "same", "theirs"):
        put(desk.workspace / name)
    steps = [write("deep/new"), shell("rm old; touch same; mkdir node_modules; touch node_modules/x")]
    steps += [("start_process", {"command": "while :; do date >> log; sleep 0.01; done"}), shell("sleep 0.1")]
    script = Script(SLEEP, Round(steps), SLEEP)
    run = await desk.play(script, watch=["."])
    assert look(desk, run) == {}

    def meddle(seen):
        if seen.role == "executor" and seen.steps == 1:
            put(desk.workspace / "dropped")
            (desk.workspace / "theirs").unlink()

    script.before = meddle
    await desk.go_on(run, c.WakeUp())
    assert (desk.workspace / "log").exists()
    assert look(desk, run) == {"dropped": "added", "theirs": "removed"}
    assert look(desk, run) == {}


def test_a_watch_names_a_file_a_folder_or_a_glob(tmp_path):
    root = tmp_path / "odd [name]"
    for name in ("a.py", "a.txt", "sub/b.py", "sub/deep/c.py", ".git/HEAD", "home/control.db"):
        put(root / name)
    (root / "sub/circle").symlink_to(root)

    def found(pattern):
        stamps = Scan(os.path.normpath(root / pattern), str(root / "home"), lambda folder, name: None).stamps
        return sorted(os.path.relpath(path, root) for path in stamps)

    assert found(".") == ["a.py", "a.txt", "sub/b.py", "sub/circle", "sub/deep/c.py"]
    assert found("**/*.py") == ["a.py", "sub/b.py", "sub/deep/c.py"]
    assert [found(p) for p in ("*.py", "*/b.py", ".git", "no/such")] == [["a.py"], ["sub/b.py"], [".git/HEAD"], []]


async def test_the_end_of_another_run_is_told_once_however_it_came(desk):
    ended = await desk.play(Script())
    waiting, doomed = await desk.play(Script(ask("Which?"))), desk.workbench.create(desk.spec(Script()))
    run = await desk.play(Script(*[SLEEP] * 5), after_runs=[ended.id, waiting.id, doomed.id])
    await desk.go_on(waiting, c.Stop())
    desk.workbench.delete(doomed.id)
    for each in (waiting, ended, run):  # as workers do that start again after a crash
        await desk.go_on(each)
    desk.workbench.delete(ended.id)
    await desk.go_on(run)
    assert [text.splitlines()[0] for text in heard(run)] == [
        f"Run {ended.id} (Make the parts.) has ended: verified.",
        f"Run {waiting.id} (Make the parts.) has ended: stopped.",
        f"Run {doomed.id} was deleted.",
    ]
    assert not desk.workbench.link.control.has_triggers()


async def test_a_new_service_rings_a_missed_timer_and_finds_an_end_that_the_index_missed(desk):
    other = await desk.play(Script(), breakpoints=["tool:verdict"])
    before = other.summary().model_copy(update={"status": "running"})
    await desk.go_on(other, c.Stop())
    desk.workbench.link.control.index(before)  # as after a power cut between its last event and the index
    awaiting = await desk.play(Script(SLEEP), after_runs=[other.id])
    timed = await desk.play(Script(SLEEP))
    desk.workbench.link.control.send(timed.id, c.Reschedule(until=1).model_dump_json())
    desk.workbench.stop_service()
    assert desk.cli_json("service", "start")["pid"] == owner(desk.home.service_lock)
    until(lambda: awaiting.summary().ended and timed.summary().ended)
    assert [woke.causes for run in (awaiting, timed) for woke in events(run, "woke_up")] == [
        ("1 event",),
        ("your own timer",),
    ]


async def test_events_gather_for_a_waiting_run_and_a_full_queue_tells_the_sender(desk, monkeypatch):
    monkeypatch.setattr(wakes, "MOST_PENDING", 6)
    run, control = await desk.play(Script(ask("Which?")), watch=["in"]), desk.workbench.link.control
    assert [control.wake(run.id, text, "webhook", key=text) for text in "aab"] == [True, False, True]
    assert control.commanded_runs() == []
    for text in "cdef":
        control.wake(run.id, text, "webhook")
    assert control.commanded_runs() == [run.id]
    put(desk.workspace / "in")
    for sender in (lambda: control.send(run.id, c.WakeUp(text="g").model_dump_json()), lambda: look(desk, run)):
        with pytest.raises(wakes.Full, match="has 6 events"):
            sender()
    control.send(run.id, c.Attend().model_dump_json())  # the person's other commands always have room
    await desk.go_on(run)
    assert heard(run) == list("abcdef") and not control.wake(run.id, "a", "webhook", key="a")
    assert look(desk, run) == {"in": "changed"}

    monkeypatch.setattr(wakes, "REMEMBERED_SECONDS", 0)
    await desk.go_on(run)
    assert control.read("SELECT count(*) FROM commands") == [(1,)]


PLUGIN = """
    import os, time
    from workbench.api.plugin import WakeEvent, hook

    def counter(subscription):
        if subscription.argument == "hang":
            time.sleep(1000)
        if subscription.argument == "raise":
            raise ValueError("no such feed")
        number = int(subscription.cursor or 0) + 1
        if number <= 2:
            yield WakeEvent(f"tick {number}", cursor=str(number))
        if number == 1:
            os._exit(1)

    async def once(subscription):
        for _ in range(2):
            yield WakeEvent("only once", key="k")

    @hook
    def workbench_wake_sources():
        return {"counter": counter, "once": once}
"""


def test_a_plugins_source_goes_on_from_its_cursor_and_its_faults_stay_its_own(desk):
    site = desk.root / "site"
    put(site / "feeds.py", textwrap.dedent(PLUGIN))
    put(site / "feeds-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: feeds\nVersion: 1.0\n")
    put(site / "feeds-1.0.dist-info/entry_points.txt", "[workbench.plugins]\nfeeds = feeds\n")
    desk.cold()
    desk.workbench.link.environ["PYTHONPATH"] = str(site)
    watch = ["plugin:counter", "plugin:counter:hang", "plugin:counter:raise", "plugin:once", "plugin:absent"]
    run, control = desk.workbench.create(desk.spec(Script(), watch=watch)), desk.workbench.link.control
    background.start(desk.workbench)
    pid = owner(desk.home.service_lock)

    def queued():
        return sorted(text for (text,) in control.read("SELECT json_extract(body, '$.text') FROM commands"))

    until(lambda: len(queued()) >= 5)
    assert queued() == [
        "The wake source absent failed, and is being tried again. No plugin that is on offers it.",
        "The wake source counter failed, and is being tried again. ValueError: no such feed",
        "only once",
        "tick 1",
        "tick 2",
    ]
    assert run.summary().interrupted and run.log.last_seq() == 1  # no event resumes a run that nobody serves
    assert "counter died" in background.status(desk.workbench).problems[0]
    children = psutil.Process(pid).children()
    desk.workbench.stop_service()
    assert len(children) == 3 and not any(child.is_running() for child in children)
    with pytest.raises(BadInput, match="plugin:NAME"):
        agenda.set_triggers(desk.workbench, run, [], ["plugin:"], [])


def test_the_service_loads_no_models_sdk_or_plugin():
    modules = "workbench.service.supervisor, workbench.service.watcher, workbench.service.webhook"
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True)
    assert not {"pydantic", "sqlalchemy", "pluggy", "anthropic", "openai", "PySide6"} & set(loaded.split())


def test_start_at_login_is_an_autostart_entry_that_can_be_removed(desk):
    workbench = Workbench(Home(desk.root / "100% my $home"), desk.environ)
    assert not background.starts_at_login(workbench) and not background.start_if_needed(workbench)
    background.set_start_at_login(workbench, True)
    (entry,) = (desk.root / "user/.config/autostart").iterdir()
    assert f'Exec=env "WORKBENCH_HOME={desk.root}/100%% my \\\\$home" ' in entry.read_text()
    assert [desk.cli_json("service", "login", verb)["at_login"] for verb in ("on", "off")] == [True, False]
    assert list(entry.parent.iterdir()) == [entry]


async def test_a_key_that_comes_round_again_after_a_week_is_a_new_event(desk):
    run = await desk.play(Script(SLEEP, SLEEP, SLEEP))
    control = desk.workbench.link.control
    for text in ("first", "second"):
        assert [control.wake(run.id, text, "webhook", "weekly") for _ in range(2)] == [True, False]
        await desk.go_on(run)
        control.write(lambda connection: connection.execute("UPDATE commands SET settled_at = settled_at - 8 * 86400"))
    assert heard(run) == ["first", "second"]
