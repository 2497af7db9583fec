import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.memory.past import long_lived
from tests.support.runs import Round, Script, write
from tests.ui.driving import buttons, choose, click, click_row, fill, words
from workbench.client.lasting.memory import Memories
from workbench.memory.items import USER
from workbench.store.settings import change_setting
from workbench.ui.memory.dialogs import ImportDialog, ItemDialog


def opened(ui):
    click(ui.window.memory)
    return ui.window.memory.view


def press(ui, widget, label):
    ui.until(lambda: label in buttons(widget) and buttons(widget)[label].isEnabled())
    click(widget, label)


def test_a_person_reviews_proposals_and_follows_an_item_to_its_source_and_its_use(ui, desk):
    memories = Memories(desk.workbench)
    desk.home.create()
    change_setting(desk.home, ("embedding_model",), "")
    rule = memories.add("Part 1 is not in place <b>yet</b>.", USER)
    run = desk.start(Script(Round([write("a")], check="test -f a")))
    assert run.wait().status == "verified"
    window = ui.launch(desk.workbench)
    ui.until(lambda: window.memory.text() == "Memory: 1 proposal")
    library = opened(ui).library
    ui.shows(library.detail, "test -f a")
    (fact,) = memories.items(statuses=["proposed"])
    press(ui, library, "Approve")
    press(ui, library, "Pin")
    ui.until(lambda: memories.get(fact.id).pinned and window.memory.text() == "Memory")

    press(ui, library, f"Run {run.id}, event {fact.sources[0].seq}")
    ui.until(lambda: window.hub.session and window.hub.session.seq == fact.sources[0].seq)
    assert not library.isVisible()
    opened(ui)
    fill(library.words, "yet")
    ui.shows(library.detail, "the executor in round 1, 2 model calls")
    assert rule.text in words(library.detail) and library.items == [memories.get(rule.id)]
    use = memories.uses(rule.id)[0]
    press(ui, library, f"Run {run.id}, event {use.seq}")
    ui.until(lambda: window.hub.session.seq == use.seq)


def test_with_no_run_a_person_adds_edits_settles_exports_and_imports(ui, desk):
    memories = Memories(desk.workbench)
    old = memories.add("Indent Python with tabs.", USER)
    ui.launch(desk.workbench)
    ui.window.book["memory"].trigger()
    library = ui.window.memory.view.library
    ui.shows(library.detail, old.text)
    click(library, "Add…")
    dialog = ui.dialog(ItemDialog)
    fill(dialog.text, "Indent Python with spaces.")
    choose(dialog.kind.editor, "Skill")
    click(dialog.confirm)
    ui.shows(dialog, "A skill needs a name")
    choose(dialog.kind.editor, "Lesson")
    click(dialog.confirm)
    ui.shows(library.detail, "Indent Python with spaces.")
    assert old.text in words(library.detail)
    press(ui, library, "Keep only 2")
    ui.until(lambda: [item.id for item in library.items] == [2] == [library.detail.shown.item.id])

    press(ui, library, "Edit…")
    dialog = ui.dialog(ItemDialog)
    fill(dialog.text, "Use four spaces.")
    click(dialog.confirm)
    ui.shows(library.detail, "Use four spaces.")
    choose(library.scope, "All workspaces")
    ui.until(library.automatic.isEnabled)
    click(library.automatic)
    ui.until(lambda: memories.automatic() == [USER])

    click(library, "Export…")
    chooser = ui.dialog(QFileDialog)
    chooser.findChild(type(library.words), "fileNameEdit").setText(str(desk.root / "out.json"))
    chooser.accept()
    ui.shows(library, "Wrote 2 items")
    assert json.loads((desk.root / "out.json").read_text())["items"][1]["text"] == "Use four spaces."
    press(ui, library, "Retract")
    ui.until(lambda: library.items == [])

    (notes := desk.root / "notes.md").write_text("- Write tests first\n- Keep commits small\n")
    click(library, "Import…")
    dialog = ui.dialog(ImportDialog)
    fill(dialog.file, notes)
    click(dialog.confirm)
    ui.shows(dialog, "It has no scope")
    choose(dialog.scope.editor, "All workspaces")
    click(dialog.confirm)
    ui.shows(library.detail, "Keep commits small")
    press(ui, library, "Approve")
    ui.shows(library.detail, "Write tests first")  # the next proposal
    press(ui, library, "Reject")
    ui.until(lambda: [item.status for item in library.items] == ["approved"])


def test_the_pyramid_follows_the_cursor_and_a_summary_opens_down_to_its_events(ui, desk):
    run = long_lived(desk, 30)
    session = ui.launch(desk.workbench, run).hub.session
    view = opened(ui)
    view.tabs.setCurrentWidget(past := view.past)
    ui.until(lambda: past.pyramid.held == run.state().agenda.memories)
    assert past.pyramid.held[0].level in ("week", "month")

    day = next(memory for memory in past.pyramid.replaced if memory.level == "day" and memory.end > memory.start)
    QTest.mouseClick(past.pyramid, Qt.MouseButton.LeftButton, pos=past.pyramid.block(day).center().toPoint())
    ui.shows(past, f"{day.id}, a summary")
    hour = past.tree.currentItem().child(0)
    hour.setExpanded(True)
    click_row(past.tree, past.tree.indexFromItem(hour.child(0)))
    ui.shows(past, "of <b>tally</b> is out")

    click(past.visit)
    ui.until(lambda: not session.live and session.state.at == day.start)
    opened(ui)
    ui.until(lambda: past.pyramid.held == session.state.agenda.memories)
    assert {memory.level for memory in past.pyramid.held} == {"event"} and past.pyramid.replaced == []
