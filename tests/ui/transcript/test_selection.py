from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QFocusEvent, QGuiApplication

from tests.ui.transcript.stage import LEFT, opens_a_window, ran, said, steps


def clipboard():
    return QGuiApplication.clipboard().text()


def test_a_drag_across_rows_is_copied_as_it_reads(stage):
    stage.add(said("🙂 One two three.\n\n- a\n- b"), ran("make"), said("| x | y |\n|-|-|\n| 1 | 2 |\n\nFour five."))
    stage.drag(stage.point("Four", end=True), stage.point("two"))
    stage.press(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert clipboard() == "two three.\n• a\n• b\nmake  ok\nx\ty\n1\t2\nFour"


def test_a_drag_over_a_heading_selects_and_does_not_unfold(stage):
    stage.add(ran("make all", "hidden"))
    stage.drag(stage.point("make"), stage.point("all", end=True))
    assert stage.view.selected_text() == "make all"
    assert "hidden" not in stage.text()


def test_a_selection_at_the_tail_is_not_scrolled_away(stage):
    stage.add(*steps(2, 60))
    stage.drag(stage.point("step 50."), stage.point("step 50.", end=True))
    place = stage.point("step 50.")
    stage.add(*steps(61, 120))
    assert stage.point("step 50.") == place


def test_a_plain_click_does_not_stop_the_following(stage):
    stage.add(*steps(2, 60), said("Click here."))
    stage.click("Click")
    stage.add(*steps(62, 120))
    assert "step 120." in stage.text()


def test_a_drag_past_the_edge_scrolls_and_selects_on(stage, qtbot):
    stage.add(*steps(2, 80))
    viewport = stage.view.viewport()
    qtbot.mousePress(viewport, LEFT, pos=stage.point("step 79.", end=True))
    qtbot.mouseMove(viewport, QPoint(30, -200))
    qtbot.waitUntil(lambda: "step 10." in stage.view.selected_text())
    qtbot.mouseRelease(viewport, LEFT, pos=QPoint(30, -200))
    assert stage.view.selected_text().endswith("step 78.  ok\nstep 79.")


def test_a_double_click_selects_a_whole_path(stage, qtbot):
    stage.add(said("See src/a_b.py, then go."))
    qtbot.mouseDClick(stage.view.viewport(), LEFT, pos=stage.point("a_b"))
    assert stage.view.selected_text() == "src/a_b.py"


@opens_a_window
def test_the_menu_copies_a_row_or_its_command_as_it_ran(stage):
    stage.add(ran("cat <<EOF\n  two  spaces\nEOF"))
    stage.open_menu("cat")
    stage.choose("Copy row")
    assert clipboard() == "cat <<EOF ↵ two spaces ↵ EOF  ok"
    stage.open_menu("cat")
    stage.choose("Copy command")
    assert clipboard() == "cat <<EOF\n  two  spaces\nEOF"


def test_copying_everything_is_bounded_and_says_so(stage):
    stage.view.most_copied = 50
    stage.add(*steps(2, 200))
    stage.press(Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert stage.view.selected_text().endswith("step 50.  ok\n[… only the first 50 rows were copied …]")


def test_shift_and_the_arrows_select_rows_both_ways_and_without_a_selection_the_current_row_is_copied(stage):
    shift, control = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
    stage.add(*map(said, ("One.", "Two.", "Three.", "Four.")))
    stage.click("Two.")
    stage.press(Qt.Key.Key_C, control)
    assert clipboard() == "Two."
    seen = []
    for key in [Qt.Key.Key_Down] * 2 + [Qt.Key.Key_Up] * 3 + [Qt.Key.Key_End]:
        stage.press(key, shift)
        seen.append(stage.view.selected_text().split())
    assert seen == [["Two."], ["Two.", "Three."], ["Two."], [], ["Two."], ["Three.", "Four."]]


def test_a_selection_by_keyboard_scrolls_along_and_is_spoken(stage):
    stage.add(*steps(2, 90), ran("make", "Its output."))
    stage.view.focusInEvent(QFocusEvent(QEvent.Type.FocusIn, Qt.FocusReason.TabFocusReason))
    assert stage.view.accessibleDescription() == "make  ok\nCollapsed"
    for _ in range(2):
        stage.press(Qt.Key.Key_PageUp, Qt.KeyboardModifier.ShiftModifier)
    copied = stage.view.selected_text().split("\n")
    assert copied[-1] == "make  ok" and "make" not in stage.text() and copied[0] in stage.text()
    assert stage.view.accessibleDescription() == f"{copied[0]}\nCollapsed\nSelected"
