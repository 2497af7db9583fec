"""Bisect, fork, compare, apply, rewind, replay and best of N, through the widgets."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.looking import seqs
from tests.support.model_server import Say
from tests.support.runs import Round, Script, events, shell, write
from tests.ui.driving import buttons, choose, click, fill
from workbench.core.summary import Summary
from workbench.ui.bisect.replay import ReplayDialog
from workbench.ui.forks.dialog import ForkDialog
from workbench.ui.forks.transfer import TransferDialog
from workbench.ui.runs.family import family_order
from workbench.ui.stepping.dialogs import SkipNext
from workbench.ui.tasks import finish_threads
from workbench.ui.tries.dialog import BestOfDialog
from workbench.ui.widgets.rows import ROW


def show_view(compare, place):
    QTest.mouseClick(compare.views, Qt.MouseButton.LeftButton, pos=compare.views.tabRect(place).center())


def previewed(ui):
    dialog = ui.dialog(TransferDialog)
    ui.until(dialog.confirm.isEnabled)
    return dialog


def closed(ui, kind):
    ui.until(lambda: not ui.window.findChildren(kind))


def test_the_demos_regression_is_bisected_forked_away_compared_and_applied(ui, desk):
    parent = desk.workbench.start_demo()
    assert parent.wait().status == "verified"
    window = ui.launch(desk.workbench, parent)
    page, money = ui.page, Path(parent.summary().workspace, "tally", "money.py")
    mended = money.read_text()

    ui.press("Ctrl+B")
    assert page.bisect.command.text == "python3 -m unittest tests.test_money"
    click(page.bisect.start)
    culprit = ui.until(lambda: page.bisect.culprit)
    assert culprit.seq == events(parent, "bisected")[0].culprit.seq and 'strip("$,")' in page.bisect.diff.text()
    assert {probe.result.passed for probe in page.bisect.probes.probes} == {True, False}
    ui.until(lambda: window.hub.session.seq == culprit.seq)

    click(page.bisect, "Fork from just before it…")
    dialog = ui.dialog(ForkDialog)
    ui.shows(dialog, "Only the folder goes back.")
    fill(dialog.folder, money.parent)
    click(dialog.confirm)
    ui.shows(dialog, "overlaps")
    fill(dialog.folder, "second try")
    click(dialog.confirm)
    ui.until(lambda: ui.summary.parent == parent.id)
    assert Path(ui.summary.workspace) == money.parents[2] / "second try"
    ui.shows(page.banner, '+ text.strip("$,")')
    assert "running" not in page.transcript.visible_text()
    model = window.panes.runs.model
    ui.until(lambda: [model.index(place).data(ROW).depth for place in range(model.rowCount())] == [0, 1])
    assert window.toolbar.gauges.parts.text().endswith("inherited\n0 tokens new")

    click(page.banner, "Skip…")
    click(ui.dialog(SkipNext).confirm)
    closed(ui, SkipNext)
    ui.press("F5")
    ui.status("Verified")
    fork = window.hub.session.run
    assert (ui.summary.round, events(fork, "fact_broken"), money.read_text()) == (5, [], mended)

    ui.press("Ctrl+7")
    found = ui.until(lambda: page.compare.found)
    assert found.parted_at == culprit.seq - 1 and (found.left.rounds, found.right.rounds) == (2, 1)
    ui.shows(page.compare.overview, "Round 6: Closing audit")
    show_view(page.compare, 1)
    ui.until(lambda: "You skipped" in page.compare.transcripts[1].visible_text())
    ui.until(lambda: 'strip("$,")' in page.compare.transcripts[0].visible_text())
    show_view(page.compare, 2)
    ui.until(lambda: "removeprefix" in page.compare.files.diff.text())

    window.book["apply"].trigger()
    apply = previewed(ui)
    assert "removeprefix" in apply.diff.text() and money.read_text() == mended
    click(apply.confirm)
    receipt = window.panes.forking.receipt
    ui.shows(receipt, "Applied: 1 file changed in tally.")
    assert "removeprefix" not in money.read_text()
    closed(ui, TransferDialog)
    click(receipt, "Undo…")
    click(previewed(ui).confirm)
    ui.shows(receipt, "Undone")
    assert money.read_text() == mended

    click(page.header.origin)
    ui.until(lambda: ui.summary.id == parent.id)
    assert not receipt.isVisible()


def test_a_fork_takes_changes_a_rewind_names_conflicts_and_replay_finds_a_changed_event(ui, desk):
    steps = [write("a.txt", "one\n"), shell("echo real"), write("a.txt", "two\n"), write("b.txt")]
    run = desk.start(Script(Round(steps)))
    assert run.wait().status == "verified"
    window = ui.launch(desk.workbench, run)
    page, echo = ui.page, seqs(run, "tool_finished")[2]

    ui.press("Ctrl+B")
    fill(page.bisect.command, "sleep 1")
    click(page.bisect.start)
    click(page.bisect.cancel)
    ui.shows(page.bisect, "Called off.")
    fill(page.bisect.command, "true")
    click(page.bisect.start)
    ui.shows(page.bisect, "It never failed")

    window.hub.session.seek(echo)
    ui.until(page.past.isVisible)
    click(page.past, "Fork from here")
    dialog = ui.dialog(ForkDialog)
    note, cancelled, copying = dialog.progress.note, threading.Event(), threading.Event()
    dialog.progress.note = lambda *counts: (copying.set(), cancelled.wait(60), note(*counts))
    click(dialog.confirm)
    ui.until(copying.is_set)
    click(dialog.cancel)
    cancelled.set()
    closed(ui, ForkDialog)
    finish_threads(30)
    assert len(desk.workbench.runs()) == 1 and list(desk.root.glob("my project*")) == [desk.workspace]

    click(page.past, "Fork from here")
    dialog = ui.dialog(ForkDialog)
    click(dialog.fold.header)
    changes = dialog.changes
    choose(changes.model_for, "Executor")
    typed = {changes.model: "other", changes.guidance: "Be brief.", changes.node: "More", changes.result: "made up"}
    for field, text in (*typed.items(), (changes.prompt, "You are careful.")):
        fill(field, text)
    click(dialog.confirm)
    ui.shows(dialog, "does not name a provider")
    fill(changes.model, "openai-chat:other")
    click(dialog.confirm)
    ui.until(lambda: ui.summary.parent)
    state = window.hub.session.state
    assert (state.config.models.executor.name, state.config.models.manager.name) == ("other", "test-model")
    assert (state.config.prompts, list(ui.summary.guidance.values())) == (
        {"executor": "You are careful."},
        ["Be brief."],
    )
    assert events(window.hub.session.run, "result_replaced")[0].text == "made up" and ui.summary.nodes == 2

    click(page.header.origin)
    ui.until(lambda: ui.summary.id == run.id)
    (desk.workspace / "a.txt").write_text("mine\n")
    window.hub.session.seek(echo)
    ui.until(window.book["rewind"].isEnabled)
    window.book["rewind"].trigger()
    rewind = previewed(ui)
    ui.shows(rewind, "1 conflict, which is left as it is:\na.txt")
    assert (desk.workspace / "b.txt").exists()
    click(rewind.confirm)
    ui.until(lambda: ui.summary.parent == run.id)
    assert {path.name: path.read_text() for path in desk.workspace.iterdir()} == {"a.txt": "mine\n"}

    window.book["replay"].trigger()
    ui.shows(ui.dialog(ReplayDialog), "No divergence")
    click(ui.dialog(ReplayDialog), "Close")
    started = seqs(run, "tool_started")[0]
    with closing(sqlite3.connect(desk.home.log(ui.summary.id))) as log, log:
        log.execute("UPDATE events SET body = replace(body, 'write_file', 'read_file') WHERE seq = ?", (started,))
    window.book["replay"].trigger()
    ui.shows(ui.dialog(ReplayDialog), f"It diverges at event {started}.")
    click(ui.dialog(ReplayDialog), "Go to that event")
    ui.until(lambda: window.hub.session.seq == started)


def test_the_best_of_several_tries_is_kept_unasked_or_picked(ui, desk):
    script = Script(Round([write("a", "right")], check="grep -q right a"))
    sloppy = Say(calls=[write("a", "wrong")])
    script.before = lambda seen: sloppy if seen.body["model"] == "sloppy" and not seen.steps else None
    window = ui.launch(desk.workbench, desk.start(script, breakpoints=["role:executor"]))
    ui.banner("At a breakpoint")
    tries = ui.page.tries

    def start(*, automatic):
        window.book["best_of"].trigger()
        dialog = ui.dialog(BestOfDialog)
        dialog.models.write("openai-chat:sloppy\nopenai-chat:careful")
        fill(dialog.count, "1")
        click(dialog.confirm)
        ui.shows(dialog, "Ask for 2 to 16 tries")
        fill(dialog.count, "2")
        dialog.automatic.setChecked(automatic)
        click(dialog.confirm)
        closed(ui, BestOfDialog)

    def kept():
        return [card.model.text() for card in tries.cards.values() if card.badge.text() == "Kept"]

    start(automatic=False)
    ui.shows(tries, "All 2 tries are done.")
    worst = next(card for card in tries.cards.values() if card.outcome.text() == "Failed its audit")
    assert "1 failing check" in worst.figures.text()
    click(worst.keep)
    assert ui.until(kept) == ["openai-chat:sloppy"]

    start(automatic=True)
    ui.until(lambda: kept() == ["openai-chat:careful"])
    assert "Keep this one" not in buttons(tries) and list(desk.workspace.iterdir()) == []
    click(next(card for card in tries.cards.values() if card.badge.text() == "Kept").compare)
    assert [change.path for change in ui.until(lambda: ui.page.compare.found).changes] == ["a"]


@pytest.mark.slow
def test_tries_that_are_still_at_work_are_stopped_in_one_click(ui, desk):
    run = desk.start(Script(Round([shell("sleep 100")])), breakpoints=["role:executor"])
    run.wait()
    ui.launch(desk.workbench, run).book["best_of"].trigger()
    fill((dialog := ui.dialog(BestOfDialog)).count, "2")
    click(dialog.confirm)
    ui.shows(ui.page.tries, "0 of 2 tries are done.")
    click(ui.page.tries.stop)
    ui.shows(ui.page.tries, "All 2 tries are done")
    assert [each.status for each in desk.workbench.runs() if each.contest] == ["stopped", "stopped"]
    assert (run.summary().reason, ui.page.tries.stop.isVisible()) == ("breakpoint", False)


def test_forks_stand_under_their_parent_and_an_orphan_stands_alone():
    parents = {
        "grandchild": "older",
        "orphan": "deleted",
        "younger": "root",
        "older": "root",
        "lone": None,
        "root": None,
    }
    runs = [Summary.model_construct(id=key, parent=parent) for key, parent in parents.items()]
    ordered = " ".join(f"{depth}:{run.id}" for run, depth in family_order(runs))
    assert ordered == "0:root 1:older 2:grandchild 1:younger 0:orphan 0:lone"
