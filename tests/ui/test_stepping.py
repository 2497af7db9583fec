"""Breakpoints, steps and edits at a stop, through the widgets."""

import json

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.support.looking import seqs
from tests.support.model_server import Say
from tests.support.runs import Round, Script, events, shell, write
from tests.ui.driving import buttons, choose, click, click_row, fill
from workbench.ui.breakpoints.form import AddBreakpoint
from workbench.ui.stepping.dialogs import EditNext, ReplaceResult, SkipNext


def click_gutter(ui, seq):
    view = ui.page.transcript
    view.reveal(seq)
    top = next(y + sheet.row.above for key, y, sheet in view.strip.visible() if key == seq)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(view.left - 16, top + 8))


def step(ui, keys, pending):
    before = ui.summary.last_seq
    ui.press(keys)
    ui.until(lambda: ui.summary.last_seq > before and ui.summary.next_action)
    ui.shows(ui.page.banner, f"Next: {pending}")


def submit(ui, dialog):
    before = ui.summary.last_seq
    click(dialog.confirm)
    ui.until(lambda: ui.summary.last_seq > before and not ui.window.findChildren(type(dialog)))


def test_a_person_steps_edits_skips_and_sets_breakpoints(ui, desk):
    both = Say(calls=[write("a.txt", "<b>wrong</b>\n"), shell("touch never")])
    first = Round([both, shell("echo real"), write("b.txt")], check="grep -q right a.txt")
    run = desk.start(Script(first, Round([shell("cd . && echo real again")])), breakpoints=["role:executor"])
    window = ui.launch(desk.workbench, run)
    banner, panel, gutter = ui.banner("At a breakpoint"), window.panes.breakpoints, window.panes.stepping.gutter
    ui.shows(banner, "Stopped before the executor's turn.")
    ui.shows(banner, "Next: the executor's model is called")
    assert [[p.spec for p in gutter.marks(seq)] for seq in seqs(run, "turn_started")] == [[], ["role:executor"]]
    click(panel.lines["role:executor"].switch)
    ui.until(lambda: not ui.summary.breakpoints)

    step(ui, "F11", "the executor calls write_file")
    ui.shows(banner, "<b>wrong</b>")
    click(banner, "Edit…")
    editor = ui.dialog(EditNext)
    fill(editor.editor.fields["content"], "right")
    submit(ui, editor)
    step(ui, "F11", "the executor calls shell")
    click(banner, "Skip…")
    submit(ui, ui.dialog(SkipNext))
    assert [path.name for path in desk.workspace.iterdir()] == ["a.txt"]

    step(ui, "F10", "the executor's model is called")
    assert "Edit…" not in buttons(banner)
    click(banner, "Replace a result…")
    replace = ui.dialog(ReplaceResult)
    assert "real" in replace.text.text
    fill(replace.text, "made up")
    submit(ui, replace)
    shown = "\n".join(ui.page.transcript.strip.text(seq) for seq in rows(ui))
    for words in ("You edited the executor's write_file", "You skipped  touch never", "You replaced the result"):
        assert words in shown
    assert shown.count("You stepped") == 3 and "resumed" not in shown and "Paused" not in shown

    echo = seqs(run, "tool_finished")[-1]
    click_gutter(ui, echo)
    ui.until(lambda: "command:echo real" in panel.lines and gutter.marks(echo))
    step(ui, "Shift+F11", "the auditor's model is called")
    assert "made up" in json.dumps(desk.seen("executor")[-1].body)
    step(ui, "Ctrl+F10", "the manager's model is called")
    assert ui.summary.round == 2 and events(run, "verdict_reached")[0].verdict.passed

    tree = window.panes.plan.tree
    click_row(tree, tree.model().index(0, 0))
    ui.press("F9")
    ui.until(lambda: "Breakpoint" in tree.topLevelItem(0).data(0, Qt.ItemDataRole.AccessibleTextRole))
    click(panel.lines["node:n1"].remove)
    ui.until(lambda: "node:n1" not in panel.lines)

    click(panel.add)
    form = ui.dialog(AddBreakpoint)
    choose(form.kinds, "At a spend in dollars")
    fill(form.value, "2")
    click(form.confirm)
    ui.shows(form, "A model's price is unknown")
    choose(form.kinds, "After a failed verdict")
    submit(ui, form)
    assert list(panel.lines) == ["role:executor", "command:echo real", "fail"]

    ui.press("F5")
    ui.shows(banner, "Stopped before the command echo real.")
    ui.page.transcript.setFocus()
    ui.page.transcript.reveal(echo)
    ui.press("F9")
    ui.until(lambda: "command:echo real" not in panel.lines and not gutter.marks(echo))
    ui.press("F5")
    ui.status("Verified")
    assert not ui.tool("step_into").isEnabled()


def rows(ui):
    seq = 0
    while seq := ui.page.transcript.strip.rows.after(seq):
        yield seq
