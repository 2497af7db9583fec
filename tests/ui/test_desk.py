from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.runs import Script, events
from tests.ui.driving import buttons, choose, click, fill, words
from workbench.core.agenda import Standing
from workbench.ui.desk.dialogs import DeleteEntry, EntryDialog
from workbench.ui.desk.transfer import ExportCalendar, ImportCalendar

SLEEP = ("sleep", {"until": "2099-01-01T09:00", "reason": "Nothing to do."})


def turn_to(panel, place):
    QTest.mouseClick(panel.drawers, Qt.MouseButton.LeftButton, pos=panel.drawers.tabRect(place).center())


def card(ui, title):
    cards = ui.page.desk.cards
    return ui.until(lambda: [each for each in cards.values() if each.entry.item.title == title and each.isVisible()])[0]


def test_the_person_reads_and_writes_the_desk_and_sees_it_as_it_was(desk, ui):
    note = ("notebook", {"action": "write", "title": "Door", "text": "The code is <b>4711</b>."})
    letter = ("messages", {"action": "send", "title": "Supplier", "text": "Shall I order from Ada?"})
    window, told = ui.launch(desk.workbench), []
    window.tray.notified.connect(lambda title, _: told.append(title))
    ui.until(lambda: window.hub._listed)
    run = desk.start(Script([note, letter, SLEEP], [SLEEP]), standing=Standing(), time_zone="Europe/Berlin")
    ui.until(lambda: window.hub.runs and window.hub.runs[0].status == "sleeping")
    model = window.panes.runs.model
    assert told == ["A run has written to you"] and "1 unread" in model.index(0).data(
        Qt.ItemDataRole.AccessibleTextRole
    )
    window.hub.open(run.id)
    ui.status("Sleeping")
    page, panel = ui.page, ui.page.desk
    place = page.tabs.indexOf(panel)
    assert page.tabs.isTabVisible(place) and page.tabs.tabText(place) == "Desk (1)"
    ui.press("Ctrl+D")
    assert {"Unread", "Shall I order from Ada?"} <= set(words(card(ui, "Supplier")))
    fill(page.message.editor, "Yes, ten boxes.")
    click(page.message, "Send message")
    assert "You" in words(card(ui, "Yes, ten boxes."))
    ui.until(lambda: (ui.summary.round, ui.summary.status, ui.summary.unread) == (2, "sleeping", 0))
    assert "Yes, ten boxes." in desk.seen("manager")[-1].opening and not run.state().guidance
    before = window.hub.session.seq

    turn_to(panel, 1)
    assert "The code is <b>4711</b>." in words(card(ui, "Door"))
    click(panel.add)
    dialog = ui.dialog(EntryDialog)
    fill(dialog.title, "door")
    click(dialog.confirm)
    assert "would be replaced" in dialog.title.error.toPlainText()
    dialog.reject()
    click(card(ui, "Door").edit)
    dialog = ui.dialog(EntryDialog)
    fill(dialog.title, "Back door")
    click(dialog.confirm)
    assert "4711" in card(ui, "Back door").entry.item.text and list(panel.cards) == ["notebook/back door"]

    turn_to(panel, 2)
    click(panel.add)
    dialog = ui.dialog(EntryDialog)
    fill(dialog.title, "Stocktaking")
    fill(dialog.start, "2001-01-01 08:00")
    click(dialog.confirm)
    assert "in the past" in dialog.start.error.toPlainText()
    fill(dialog.start, "2090-01-02 08:00")
    fill(dialog.repeat, "FREQ=OFTEN")
    click(dialog.confirm)
    assert "not a rule" in dialog.repeat.error.toPlainText()
    choose(dialog.repeat.editor, "Every week")
    click(dialog.confirm)
    entry = card(ui, "Stocktaking").entry
    assert entry.item.repeat == "FREQ=WEEKLY"
    ui.banner("Sleeps until Mon 2090-01-02 08:00 CET")

    file = desk.root / "shop.ics"
    click(panel.export)
    dialog = ui.dialog(ExportCalendar)
    fill(dialog.path, file)
    click(dialog.confirm)
    ui.until(lambda: file.exists() and b"END:VCALENDAR" in file.read_bytes())
    click(card(ui, "Stocktaking").delete)
    click(ui.dialog(DeleteEntry).confirm)
    ui.shows(panel, "No entries")
    click(panel.bring)
    dialog = ui.dialog(ImportCalendar)
    fill(dialog.path, desk.root / "missing.ics")
    click(dialog.confirm)
    ui.shows(dialog, "No such file")
    fill(dialog.path, file)
    click(dialog.confirm)
    assert card(ui, "Stocktaking").entry.next_at == entry.next_at

    turn_to(panel, 1)
    window.hub.session.seek(before)
    ui.until(lambda: not buttons(card(ui, "Door")))
    assert not panel.add.isVisible() and len(events(run, "woke_up")) == 1
