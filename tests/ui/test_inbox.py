from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.runs import Round, Script, ask, events, write
from tests.ui.driving import click, fill
from workbench.ui.inbox.tray import badged


def test_the_inbox_answers_for_all_runs_and_only_a_new_need_is_announced(ui, desk):
    gated = desk.start(Script(Round([write("a.txt")]), ask("Which name?")), autonomy="ask", goal="First.")
    ui.until(lambda: desk.workbench.inbox() and desk.workbench.inbox()[0].gates)
    window, notices = ui.launch(desk.workbench), []
    window.tray.notified.connect(lambda *notice: notices.append(notice))
    ui.until(lambda: window.tray.count == 1)
    assert notices == []

    (desk.root / "other").mkdir()
    asking = desk.start(Script(ask("Tabs?", ["Yes", "No"])), goal="Second.", workspace=desk.root / "other")
    ui.until(lambda: window.tray.count == 2)
    assert notices == [("Asks you a question", "Second.\nTabs?")]
    assert window.tray.icon.icon().pixmap(32).toImage() != badged(0).pixmap(32).toImage()

    click(ui.tool("needs_you"))
    inbox = window.inbox
    assert (list(inbox.items), inbox.isModal()) == ([gated.id, asking.id], False)
    first, second = inbox.items.values()
    ui.until(lambda: second.question and second.question.isVisible())
    assert second.age.text().startswith("for ") and second.why.toPlainText() == "Tabs?"
    click(second, "No")
    ui.shows(inbox, "1 run needs you")
    click(ui.gate("g1", first.gates), "Approve")

    question = ui.until(lambda: gated.id in inbox.items and inbox.items[gated.id].question)
    ui.until(question.isVisible)
    click(question, "Answer")
    ui.shows(question, "The answer is empty.")
    click(inbox.items[gated.id], "Open the run")
    ui.banner("The manager asks")
    ui.press("Ctrl+I")
    fill(question.field, "Ada")
    QTest.keyClick(question.field.editor, Qt.Key.Key_Return)
    ui.shows(inbox, "Nothing needs you")
    assert [events(run, "question_answered")[0].text for run in (gated, asking)] == ["Ada", "No"]
    assert (window.tray.count, len(notices)) == (0, 2)
