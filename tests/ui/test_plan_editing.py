"""Editing the plan by click, key and drag, against real workers."""

import threading

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from tests.support.runs import Round, Script, events, write
from tests.ui.driving import click, click_row, fill, words
from workbench.core.plan import Criterion, Plan
from workbench.core.plan_edits import AddNode
from workbench.core.planning import apply_edits
from workbench.ui.plan.confirm import ConfirmEdit, SkipDialog
from workbench.ui.plan.editor import NodeEditor
from workbench.ui.plan.moves import MOVES, placed
from workbench.ui.plan.tags import TAGS
from workbench.ui.widgets.rows import ROW

LEFT = Qt.MouseButton.LeftButton


class Tree:
    def __init__(self, ui):
        self.ui, self.panel = ui, ui.window.panes.plan
        self.view = self.panel.tree

    def shape(self):
        return " ".join("." * depth + node.id for node, depth in self.view.plan.walk())

    def row(self, node):
        return self.panel.items[node].data(0, ROW)

    def tags(self, node):
        return self.panel.items[node].data(0, TAGS).texts

    def at(self, node, share=0.5):
        area = self.view.visualItemRect(self.panel.items[node])
        return QPoint(area.center().x(), area.top() + round(area.height() * share))

    def choose(self, node):
        self.panel.tree.scrollToItem(self.panel.items[node])
        self.ui.until(lambda: not any(dialog.isVisible() for dialog in self.ui.window.findChildren(QDialog)))
        self.ui.window.activateWindow()
        self.ui.until(self.ui.window.isActiveWindow)
        click_row(self.view, self.view.indexFromItem(self.panel.items[node]))
        assert self.panel.chosen == node

    def press(self, node, *keys):
        self.choose(node)
        for each in keys:
            QTest.keySequence(self.view, each)

    def pick(self, node, label):
        self.choose(node)
        place, menu = self.at(node), self.panel.menu
        QApplication.sendEvent(self.view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place))
        action = next(action for action in menu.actions() if action.text() == label)
        assert menu.isVisible() and action.isEnabled()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def lift(self, node, to):
        QTest.mousePress(self.view.viewport(), LEFT, pos=self.at(node))
        QTest.mouseMove(self.view.viewport(), to)

    def drop(self, at):
        QTest.mouseRelease(self.view.viewport(), LEFT, pos=at)


def assign(node, part):
    return "assign", {"goal": f"Make part {part}", "criteria": ["x"], "node": node}


def test_every_edit_works_on_a_running_plan_and_a_harmful_one_asks_first(ui, desk):
    more = ("update_plan", {"add": [{"title": "Two"}, {"title": "Three"}]})
    script = Script(Round([write("a.txt")], check="test -f a.txt"), [more, assign("n2", 1)])
    go = threading.Event()
    # The second contract's executor, and every call after it, waits.
    script.before = lambda seen: go.wait(120) and None if len(desk.seen("manager")) > 2 and held(seen) else None

    def held(seen):
        return seen.role == "executor" or "This is round 2" not in seen.opening

    run = desk.start(script)
    window = ui.launch(desk.workbench, run)
    tree = Tree(ui)
    ui.until(lambda: "n2" in tree.panel.items and tree.row("n2").look.word == "In progress")
    assert not window.book["node_delete"].isEnabled() and not window.book["plan_undo"].isEnabled()

    click(tree.panel.add)
    editor = ui.dialog(NodeEditor)
    click(editor.confirm)
    assert "Write a title." in words(editor)
    fill(editor.title, "<b>Changelog</b>")
    fill(editor.rows[0].text, "It is written")
    click(editor.more)
    fill(editor.rows[1].check, "test -f NEWS")
    QTest.keyClick(editor.after["n3"], Qt.Key.Key_Space)
    click(editor.confirm)
    ui.until(lambda: tree.panel.chosen == "n4")
    assert (tree.row("n4").title, tree.tags("n4")) == ("<b>Changelog</b>", ["Yours", "Not seen yet", "Waits for n3"])
    checked = Criterion(text="`test -f NEWS` passes", check="test -f NEWS")
    assert run.state().plan.nodes["n4"].criteria == (Criterion(text="It is written"), checked)

    tree.pick("n4", "Do this next")
    ui.shows(tree.panel.receipt, "Not applied. n4 comes after n3.")
    tree.press("n3", "D")
    editor = ui.dialog(NodeEditor)
    QTest.keyClick(editor.after["n4"], Qt.Key.Key_Space)
    fill(editor.title, "Third")
    click(editor.confirm)
    ui.shows(editor, "would wait for itself")
    assert editor.title.text == "Third"
    QTest.keyClick(editor.after["n4"], Qt.Key.Key_Space)
    QTest.keyClick(editor.title.editor, Qt.Key.Key_Return)
    ui.until(lambda: tree.row("n3").title == "Third")
    assert run.state().plan.nodes["n3"].pins == ("title",)
    tree.press("n3", "N")
    ui.until(lambda: tree.tags("n3") == ["Next", "Edited", "Not seen yet"])

    tree.press("n4", "Alt+Up", "Alt+Up", "Alt+Up")  # faster than the worker answers
    ui.until(lambda: tree.shape() == "n4 n1 n2 n3")
    tree.press("n4", "Alt+Down", "Alt+Down")
    ui.until(lambda: tree.shape() == "n1 n2 n4 n3")
    tree.press("n4", "Alt+Up", "Alt+Right")
    ui.until(lambda: tree.shape() == "n1 .n4 n2 n3")
    tree.press("n4", "Alt+Left")
    ui.until(lambda: tree.shape() == "n1 n4 n2 n3")
    for node, target, share, shape in (("n3", "n1", 0.1, "n3 n1 n4 n2"), ("n4", "n1", 0.5, "n3 n1 .n4 n2")):
        tree.lift(node, tree.at(target, share))
        tree.drop(tree.at(target, share))
        ui.until(lambda shape=shape: tree.shape() == shape)
    tree.press("n4", "Del")
    ui.until(lambda: tree.shape() == "n3 n1 n2")
    ui.shows(tree.panel.receipt, "Deleted n4\nNot seen by the manager yet")
    tree.press("n1", "Ctrl+Z")
    ui.until(lambda: tree.shape() == "n3 n1 .n4 n2")

    tree.pick("n1", "Reopen")
    confirm = ui.dialog(ConfirmEdit)
    ui.shows(confirm, "The verdict on n1 “Make part 1” will no longer count.")
    assert run.state().plan.status("n1") == "verified"
    click(confirm, "Reopen anyway")
    ui.until(lambda: tree.row("n1").look.word == "To do")
    tree.choose("n1")
    click(tree.panel.receipt, "Undo")
    ui.until(lambda: tree.row("n1").look.word == "Verified")
    tree.press("n1", "E")
    editor = ui.dialog(NodeEditor)
    fill(editor.rows[0].check, "test -s a.txt")
    click(editor.confirm)
    ui.shows(editor, "The verdict on n1")
    assert run.state().plan.status("n1") == "verified"
    click(editor, "Save anyway")
    ui.until(lambda: tree.row("n1").look.word == "Stale")
    ui.shows(window.panes.verdicts, "No longer counts")

    tree.pick("n2", "Skip…")
    skip = ui.dialog(SkipDialog)
    fill(skip.reason, "Not needed")
    click(skip.confirm)
    ui.shows(skip, "It interrupts the contract in progress, for n2 “Two”.")
    click(skip, "Skip anyway")
    ui.until(lambda: tree.row("n2").look.word == "Dropped")
    assert [event.node for event in events(run, "contract_withdrawn")] == ["n2"]
    tree.press("n2", "R")
    ui.until(lambda: tree.row("n2").look.word == "To do")

    tree.press("n2", "Shift+A")
    editor = ui.dialog(NodeEditor)
    fill(editor.title, "Below")
    click(editor.confirm)
    ui.until(lambda: tree.shape() == "n3 n1 .n4 n2 .n5")

    script.rounds.append([("ask_user", {"question": "Well?"})])
    go.set()
    ui.shows(tree.panel.receipt, "Added n5: Below\nThe manager has seen it")
    assert tree.tags("n4") == ["Yours", "Waits for n3"]

    session = window.hub.session
    session.live = False
    session.changed.emit()
    assert not any(action.isEnabled() for action in tree.view.actions() if action.text() in ("Delete", "Add a node…"))
    assert not tree.view.movable and not tree.panel.add.isEnabled() and not tree.panel.receipt.undo.isVisible()


def test_an_edit_that_races_the_manager_s_loses_nothing_and_wins(ui, desk):
    def rename(title, **more):
        return "update_plan", {"rename": [{"node": "n1", "title": title}], **more}

    first = ("update_plan", {"add": [{"title": "One"}, {"title": "Two"}]})
    steps = [first, ("update_plan", {"add": [{"title": "Three"}]}), rename("The manager's"), rename("Too late")]
    script = Script(lambda seen: [("ask_user", {"question": "Well?"})] if "Mine" in seen.opening else steps)
    go = {step: threading.Event() for step in (1, 2, 3)}
    script.before = lambda seen: go[seen.steps].wait(120) and None if seen.steps in go else None
    run = desk.start(script)
    window = ui.launch(desk.workbench, run)
    tree = Tree(ui)
    ui.until(lambda: tree.shape() == "n1 n2")

    top = tree.at("n1", 0.1)
    tree.lift("n2", top)
    go[1].set()
    ui.until(lambda: "n3" in window.hub.session.state.plan.nodes)
    assert (tree.shape(), tree.view.held) == ("n1 n2", "n2")
    QTest.keyClick(tree.view, Qt.Key.Key_Escape)
    tree.drop(top)
    assert (tree.shape(), tree.panel.chosen) == ("n1 n2 n3", "n2")

    tree.press("n1", "F2")
    editor = ui.dialog(NodeEditor)
    fill(editor.title, "Mine")
    go[2].set()
    ui.until(lambda: tree.row("n1").title == "The manager's" and len(desk.seen("manager")) == 4)
    click(editor.confirm)
    ui.shows(editor, "n1 was changed while you were editing it.\nIts title is now: The manager's")
    assert editor.title.text == "Mine"
    click(editor.confirm)
    ui.until(lambda: tree.row("n1").title == "Mine")
    ui.shows(tree.panel.receipt, "Not seen by the manager yet")
    go[3].set()

    ui.shows(tree.panel.receipt, "The manager has seen it")
    outcomes = [call.outcome for call in events(run, "tool_finished") if call.tool == "update_plan"]
    assert (outcomes, tree.row("n1").title, tree.panel.chosen) == (["ok", "ok", "ok", "denied"], "Mine", "n1")


def test_a_node_goes_neither_into_itself_nor_to_where_it_is():
    plan = apply_edits(Plan(), [AddNode(title="A"), AddNode(title="B", parent="n1"), AddNode(title="C")])
    for node, side, target in (
        ("n1", "into", "n2"),
        ("n1", "above", "n3"),
        ("n3", "below", "n1"),
        ("n3", "below", None),
    ):
        assert placed(plan, node, side, target) is None
    assert [name for name, move in MOVES.items() if move(plan, "n2")] == ["node_out"]
