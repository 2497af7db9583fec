"""Every golden home must open, and its runs go on, for ever. If this fails, mend the product and not the home."""

import lzma

import pytest

from tests.golden import shapes
from tests.golden.story import FOLDER, LESSON, model, newest_format, restored, shown
from workbench.client.doctor.findings import Check
from workbench.client.doctor.stored import stored_runs
from workbench.client.exchanging.bundles import open_bundle
from workbench.client.forks.forking import ForkSpec
from workbench.client.lasting.memory import Memories
from workbench.client.stored.relocating import relocate
from workbench.core import commands as c
from workbench.core.events import event_types
from workbench.core.replay import replay
from workbench.store.log.codec import UPGRADES

HOMES = sorted(FOLDER.glob("format-*"))
each_home = pytest.mark.parametrize("folder", HOMES, ids=lambda folder: folder.name)


def within(recorded, now):
    """`now`, without the keys that were added since."""
    if isinstance(recorded, dict) and isinstance(now, dict) and recorded:
        return {key: within(value, now.get(key)) for key, value in recorded.items()}
    return now


def test_the_newest_format_has_a_golden_home_and_each_old_event_an_upgrade():
    assert {folder.name for folder in HOMES} >= {"format-1", f"format-{newest_format()}"}
    assert set(UPGRADES) == {(kind, old) for kind, each in event_types().items() for old in range(1, each.version)}


@each_home
def test_no_table_or_event_has_changed_its_shape_without_a_new_version(folder):
    recorded = lzma.decompress((folder / "shapes.txt.xz").read_bytes()).decode().splitlines()
    assert shapes.breaks(recorded, shapes.lines()) == []


def test_a_change_of_shape_is_noticed_unless_it_is_harmless_or_has_a_new_version():
    old = ["log@1.events sql seq INTEGER", "said@1 is object", "said@1 needs text", "said@1.text is str"]
    for now, broken in (
        ([*old, "said@1.tone is str", "said@1.more is object", "said@1.more needs x", "asked@1 needs text"], 0),
        ([line.replace("said@1", "said@2").replace("text", "words") for line in old], 0),
        ([*old, "said@1 needs tone"], 1),
        ([*old, "log@1.events sql more BOOLEAN"], 1),
        ([*old[:3], "said@1.text is int"], 1),
        (old[:1], 2),
    ):
        assert len(shapes.breaks(old, now)) == broken, now


@each_home
def test_a_golden_home_shows_what_it_showed_and_all_of_it_replays(desk, folder):
    golden, bench = restored(desk, folder), desk.workbench
    assert {run.id: run.trouble for run in bench.runs()} == dict.fromkeys(golden.ids.values())
    assert within(golden.shown, shown(bench, golden.ids)) == golden.shown
    assert {found.status for found in stored_runs(bench, Check("data", "Runs", list))} == {"ok"}
    assert [item.name for item in Memories(bench).search("when parts are made").items if item.name] == ["make-parts"]
    for name, run_id in golden.ids.items():
        assert replay(bench.run(run_id).log.records()).diverged_at is None, name
    for source, into in (
        (bench.run(golden.ids["finished"]), desk.root / "of the run"),
        (open_bundle(bench.link, desk.root / "finished.workbench"), desk.root / "of the bundle"),
    ):
        source.fork(ForkSpec(into=into))
        assert (into / "a.txt").read_bytes() + (into / "notes.txt").read_bytes() == "première\nGrüße\r\n".encode()


@each_home
async def test_the_suspended_sleeping_and_forked_runs_of_a_golden_home_go_on_to_verified(desk, folder):
    golden, url = restored(desk, folder), desk.serve(model).base_url("openai-chat")
    breakpoints = desk.workbench.run(golden.ids["paused"]).state().config.breakpoints
    going_on = {
        "gate": [c.Approve(), c.Configure(autonomy="full")],
        "paused": [c.SetBreakpoints(remove=breakpoints), c.Resume()],
        "budget": [c.Resume(caps=c.Caps(max_rounds=5))],
        "sleeping": [c.WakeUp(text="It has come.")],
        "fork": [c.Resume()],
    }
    for name, commands in going_on.items():
        run = desk.workbench.run(golden.ids[name])
        before = list(run.log.records())
        relocate(run, desk.root / name, project=desk.root / "finished" if name == "fork" else None, base_url=url)
        for command in commands:
            await desk.go_on(run, command)
        assert run.summary().status == "verified", (name, run.summary().detail)
        assert list(run.log.records(through=len(before))) == before
        assert replay(run.log.records()).diverged_at is None
        assert (desk.root / name / "a.txt").read_text(encoding="utf-8") == "première\n"
    sent = "".join(seen.text for seen in desk.server.requests)
    assert all(words in sent for words in (LESSON, "Keep the parts small.", "Try it once more.", "It has come."))
    skills = Memories(desk.workbench).items([str(desk.root / "paused")], ["approved"])
    assert [item.name for item in skills] == ["make-parts"]
