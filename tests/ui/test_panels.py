import os
import threading
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.runs import Round, Script, ask, shell, write
from tests.ui.driving import buttons, click, click_row, words
from workbench.ui.verdicts import view as verdicts_view
from workbench.ui.widgets.rows import ROW


def plan_words(window):
    return {node: item.data(0, ROW).look.word for node, item in window.panes.plan.items.items()}


def test_a_claim_is_not_progress_and_a_failed_check_overrules_the_auditor(ui, desk):
    script, audit = Script(Round(check="echo no such file; exit 3"), ask("What now?")), threading.Event()
    script.before = lambda seen: seen.role == "auditor" and audit.wait(120) and None
    window = ui.launch(desk.workbench, desk.start(script))
    ui.until(lambda: plan_words(window) == {"n1": "Claimed"})
    assert window.panes.plan.progress.text() == "0 of 1 verified"
    ui.shows(window.panes.verdicts, "Not verified yet. The executor claims: CLAIM: it all works.")
    audit.set()

    card = ui.until(lambda: window.panes.verdicts.cards)[0]
    ui.shows(card, "The auditor passed it, but a failed check decides.")
    assert (words(card)[0], plan_words(window)) == ("Not verified", {"n1": "Failed its audit"})
    click(card, next(name for name in buttons(card) if name.startswith("Check failed (exit 3)")))
    ui.shows(card, "$ echo no such file; exit 3\nno such file")
    assert window.panes.facts.cards == {}


def test_a_regression_marks_its_fact_and_its_node_stale(ui, desk):
    script = Script(Round([write("a.txt")], check="test -f a.txt"), Round([shell("rm a.txt")]), ask("What now?"))
    window = ui.launch(desk.workbench, desk.start(script))
    ui.banner("The manager asks")
    ui.press("Ctrl+5")
    assert [card.word.text() for card in window.panes.facts.cards.values()] == ["Stale", "Verified"]
    assert "$ test -f a.txt" in words(window.panes.facts.cards["f1"])
    assert window.panes.inspector.tabText(1) == "Facts (1 of 2 stale)"
    assert plan_words(window) == {"n1": "Stale", "n2": "Verified"}
    assert window.panes.plan.progress.text() == "1 of 2 verified"


def test_verdicts_are_paged_and_a_plan_node_shows_only_its_own(ui, desk, monkeypatch):
    monkeypatch.setattr(verdicts_view, "PAGE", 2)
    run = desk.start(Script(Round(met=False), Round(), Round(node="n1")))
    ui.until(lambda: run.summary().ended)
    window = ui.launch(desk.workbench, run)
    panel, plan = window.panes.verdicts, window.panes.plan

    def shown():
        return [(card.verdict.node, card.verdict.passed) for card in panel.cards]

    ui.until(lambda: shown() == [(None, True), ("n1", True)])
    click(panel.older)
    ui.until(lambda: shown() == [(None, True), ("n1", True), ("n2", True), ("n1", False)])
    assert not panel.older.isVisible()

    click_row(plan.tree, plan.tree.indexFromItem(plan.items["n1"]))
    ui.until(lambda: shown() == [("n1", True), ("n1", False)])
    assert [criterion.text for criterion in panel.brief.criteria] == ["Part 3 is in place"]
    click(panel, "Show all")
    ui.until(lambda: shown() == [(None, True), ("n1", True)])
    assert plan.chosen is None


def test_new_verdicts_and_nodes_move_neither_the_scroll_nor_the_selection(ui, desk):
    def add_a_node_after_asking(seen):
        return ask("Go on?")(seen) or [("update_plan", {"add": ["Later"]})]

    run = desk.start(Script(*[Round(node="n1" if n else None) for n in range(4)], add_a_node_after_asking))
    window = ui.launch(desk.workbench, run)
    panel, plan = window.panes.verdicts, window.panes.plan
    ui.banner("The manager asks")
    bar = panel.scroller.verticalScrollBar()
    ui.until(lambda: len(panel.cards) == 4 and bar.maximum() > 40)
    ui.until(lambda: all(card.height() >= card.heightForWidth(card.width()) for card in panel.cards))
    ui.until(lambda: all(above.geometry().bottom() < below.y() for above, below in pairwise(panel.cards)))  # laid out
    bar.setValue(40)
    read = panel.cards[1]
    place = read.y() - bar.value()
    run.answer("Yes")
    ui.status("Verified")
    ui.until(lambda: len(panel.cards) == 5 and len({card.height() for card in panel.cards}) == 1)  # all at rest
    ui.until(lambda: bar.value() > 40 and read.y() - bar.value() == place)

    click_row(plan.tree, plan.tree.indexFromItem(plan.items["n1"]))
    desk.server.answer.rounds += [[("update_plan", {"add": ["Last"]})]]
    run.follow_up("One more.")
    ui.until(lambda: "n3" in plan.items)
    assert plan.chosen == "n1"


def test_changes_are_shown_for_the_whole_run_and_for_one_round(ui, desk):
    run = desk.start(Script(Round([write("a.txt", "one\n")]), Round([write("a.txt", "two\n"), write("src/b.txt")])))
    ui.launch(desk.workbench, run)
    ui.status("Verified")
    ui.press("Ctrl+2")
    panel = ui.page.changes
    ui.until(lambda: "+two" in panel.diff.text())
    assert [(change.path, change.change) for change in panel.listed] == [("a.txt", "added"), ("src/b.txt", "added")]
    click_row(panel.files, panel.files.model().index(1, 0))
    ui.until(lambda: "src/b.txt" in panel.diff.text())

    QTest.keyClicks(panel.scope.choice, "R")
    ui.until(lambda: "+one" in panel.diff.text())
    assert (panel.scope.choice.currentText(), panel.count.text()) == ("Round 1", "1 changed file")
    QTest.keyClick(panel.scope.choice, Qt.Key.Key_Down)
    ui.until(lambda: "-one\n+two" in panel.diff.text())
    QTest.keyClick(panel.scope.choice, Qt.Key.Key_Down)
    ui.until(lambda: panel.diff.text() == "No file changed in this round.")


def test_the_status_bar_names_the_protection_and_what_snapshots_omit(ui, desk):
    os.mkfifo(desk.workspace / "pipe")
    status = ui.launch(desk.workbench, desk.start(Script(ask("Well?")), sandbox=False)).status
    ui.banner("The manager asks")
    assert status.protection.text() == "Sandbox off"
    click(status, "Snapshots omit 1 path")
    ui.shows(status, "pipe: ")
    ui.shows(status, "node_modules")
