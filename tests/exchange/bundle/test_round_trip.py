import os

import pytest

from tests.exchange.bundle.making import PASSWORD, TOKEN, members, stored
from tests.support.runs import KEY, Round, Script, ask, write
from workbench.client.exchanging.bundles import is_bundle, open_bundle, write_bundle
from workbench.core.errors import BadInput
from workbench.core.replay import replay
from workbench.workspace.snapshotting import trees


class CalledOff(Exception):
    pass


def off_at(share):
    def progress(done, total):
        if total and done >= share * total:
            raise CalledOff

    return progress


def test_a_bundle_opens_as_a_record_that_keeps_its_outcome_and_replays(desk, made):
    run = open_bundle(desk.workbench.link, made.path)
    summary = run.summary()
    assert (summary.status, summary.worker_pid, summary.usage) == ("imported", None, made.summary.usage)
    assert summary.answer == made.summary.answer and "verified" in run.state().imported.outcome
    assert [each.id for each in desk.workbench.runs()] == [run.id]
    assert (found := replay(run.log.records())).diverged_at is None and found.events == summary.last_seq
    assert {change.path for change in run.changes()} == {".env", "a.txt", "b.txt"}
    assert "+marmalade" in run.diff(run.state().first_tree, run.state().tree)
    assert not made.folder.parent.exists() and not desk.home.service_lock.exists()


def test_the_commands_that_read_a_run_work_on_a_bundle(desk, made):
    run = desk.cli_json("import", made.path)["id"]
    assert "marmalade" in desk.cli("search", "marmalade").stdout
    assert "marmalade" in desk.cli("blame", run, "b.txt").stdout
    asked = desk.workbench.run(run).log.after(0, 1, kinds=["model_requested"])[0].seq
    assert "Schemas of" in desk.cli("context", run, asked).stdout


def test_no_secret_and_no_environment_is_in_a_bundle(desk, made):
    everything = b"".join(members(made.path).values())
    for secret in (KEY, PASSWORD, TOKEN, "a habit of that machine"):
        assert secret.encode() not in everything and secret.encode("utf-16-le") not in everything
    assert made.notes[:2] == [
        "Left out, since they may hold secrets: .env, cache.bin.",
        "Secrets were redacted in: a.txt, settings.py, wide.txt.",
    ]
    run = open_bundle(desk.workbench.link, made.path)
    assert set(made.notes) <= set(run.state().imported.notes)
    tree = run.state().tree
    assert trees.read_text(run.objects, tree, "settings.py") == "key = '[key hidden]'\npassword=ask_for_it()\n"
    assert trees.read_text(run.objects, tree, ".env.example") == "DB_PASSWORD=\n"


def test_the_same_bundle_is_the_same_run_until_that_is_deleted(desk, made):
    link = desk.workbench.link
    first = open_bundle(link, made.path)
    (copy := desk.root / "renamed.zip").write_bytes(made.path.read_bytes())
    assert is_bundle(copy) and not is_bundle(desk.root) and not is_bundle(__file__)
    assert open_bundle(link, copy).id == first.id and len(desk.workbench.runs()) == 1
    desk.workbench.delete(first.id)
    assert stored(desk.home) == []
    assert open_bundle(link, copy).summary().status == "imported"


def test_an_opened_bundle_can_be_passed_on(desk, there, made):
    run = open_bundle(desk.workbench.link, made.path)
    notes = write_bundle(run, desk.root / "again.workbench")
    again = open_bundle(there.workbench.link, desk.root / "again.workbench")
    assert (again.state().seq, again.state().tree) == (run.state().seq, run.state().tree)
    assert notes[0] == made.notes[0]


@pytest.mark.parametrize("share", [0.1, 0.6, 1])
def test_calling_it_off_leaves_nothing(desk, made, share):
    with pytest.raises(CalledOff):
        open_bundle(desk.workbench.link, made.path, off_at(share))
    assert stored(desk.home) == [] and desk.workbench.runs() == []


def test_a_cancelled_export_keeps_the_old_file(desk, made):
    run = open_bundle(desk.workbench.link, made.path)
    (old := desk.workspace / "old.workbench").write_text("old")
    with pytest.raises(CalledOff):
        write_bundle(run, old, off_at(0.5))
    assert list(desk.workspace.iterdir()) == [old] and old.read_text() == "old"


async def test_a_sleeper_with_triggers_comes_in_with_nothing_to_wake_it(desk, there):
    nap = [("sleep", {"until": "2099-01-01T00:00:00Z", "reason": "Later."})]
    run = await there.play(Script(nap), schedules=["0 9 * * *"], watch=["*.txt"])
    assert run.summary().status == "sleeping"
    write_bundle(run, desk.root / "nap.workbench")
    opened = open_bundle(desk.workbench.link, desk.root / "nap.workbench")
    control = desk.workbench.link.control
    assert opened.wait().status == "imported" and "sleeping" in opened.state().imported.outcome
    assert control.sleepers() == (0, None) and not control.has_triggers() and not control.runs(going_only=True)
    with pytest.raises(BadInput, match="Fork it"):
        opened.wake("Hello")
    assert not desk.home.service_lock.exists()


async def test_a_waiting_run_needs_nobody_once_it_is_opened(desk, there):
    run = await there.play(Script(ask("Which?")))
    write_bundle(run, desk.root / "asks.workbench")
    opened = open_bundle(desk.workbench.link, desk.root / "asks.workbench")
    assert "waiting (question)" in opened.state().imported.outcome and desk.workbench.inbox() == []


@pytest.mark.slow
async def test_twenty_thousand_files_and_one_that_shrinks_to_nothing_travel(desk, there):
    for number in range(20_000):
        (folder := there.workspace / f"d{number % 200}").mkdir(exist_ok=True)
        (folder / f"f{number}.py").write_text(f"value = {number}\n" * 100)
    (there.workspace / "zeros").write_bytes(bytes(90_000_000))
    run = await there.play(Script(Round([write("a.txt")])))
    write_bundle(run, desk.root / "big.workbench")
    fork = open_bundle(desk.workbench.link, desk.root / "big.workbench").fork()
    assert fork.state().tree == run.state().tree
    assert sum(len(files) for _, _, files in os.walk(fork.state().config.workspace)) == 20_002
