from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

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
