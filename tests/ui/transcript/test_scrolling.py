import sqlite3

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QApplication

from tests.ui.transcript.stage import LEFT, asked, ran, said, steps
from workbench.ui.transcript.canvas.strip import MOST_SHEETS


def wheel(stage, notches):
    at, none = QPointF(100, 100), Qt.KeyboardModifier.NoModifier
    turned = QPoint(0, 120 * notches)
    event = QWheelEvent(at, at, QPoint(), turned, Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(stage.view.viewport(), event)
    stage.settle()


def test_opening_and_jumping_in_a_large_log_read_a_bounded_number_of_events(stage, monkeypatch):
    last, read, after = stage.write(*steps(2, 20_000)), [], stage.run.log.after
    monkeypatch.setattr(stage.run.log, "after", lambda *a, **k: (read.extend(page := after(*a, **k)), page)[1])
    stage.move_to(last)
    stage.view.set_session(stage.session)
    assert "step 20000." in stage.text()
    stage.session.reveal.emit(7000)
    assert "step 7000." in stage.text()
    assert 0 < len(read) < 400


def test_reading_on_and_on_keeps_a_bounded_number_of_rows(stage):
    stage.add(*steps(2, 1500))
    while "Make the parts." not in stage.text():
        stage.view.scroll_by(-2000)
    assert len(stage.view.strip.sheets) == MOST_SHEETS


def test_at_the_bottom_it_follows_the_tail(stage):
    stage.add(*steps(2, 100))
    stage.add(*steps(101, 130))
    assert stage.text().endswith("step 130.  ok")
    assert not stage.view.jump.isVisible()


def test_once_scrolled_up_new_events_move_nothing_until_the_person_jumps_back(stage, qtbot):
    stage.add(*steps(2, 100))
    wheel(stage, 2)
    stage.drag(stage.point("step 85."), stage.point("step 86.", end=True))
    place, selected, current = stage.point("step 85."), stage.view.selected_text(), stage.view.current
    stage.add(*steps(101, 200))
    assert (stage.point("step 85."), stage.view.selected_text(), stage.view.current) == (place, selected, current)
    assert stage.view.jump.isVisible()
    qtbot.mouseClick(stage.view.jump, LEFT)
    stage.add(ran("the newest"))
    assert "the newest" in stage.text()
    assert not stage.view.jump.isVisible()


def test_scrolling_back_to_the_bottom_follows_again(stage):
    stage.add(*steps(2, 100))
    wheel(stage, 3)
    wheel(stage, -9)
    stage.add(*steps(101, 140))
    assert "step 140." in stage.text()


def test_the_scrollbar_reaches_the_start_the_middle_and_the_tail(stage):
    stage.add(*steps(2, 2000))
    bar = stage.view.verticalScrollBar()
    assert bar.value() == bar.maximum()
    bar.setValue(0)
    assert stage.text().startswith("Goal\nMake the parts.")
    bar.setValue(bar.maximum() // 2)
    assert "step 1000." in stage.text()
    bar.setValue(bar.maximum())
    stage.add(ran("the newest"))
    assert "the newest" in stage.text()


def test_a_page_is_most_of_a_screen_wherever_it_is(stage):
    stage.add(*steps(2, 300))
    stage.view.reveal(100)
    last = max(key for key, _, _ in stage.view.strip.visible()) - 1
    before = stage.point(f"step {last}.").y()
    stage.view.verticalScrollBar().triggerAction(QAbstractSlider.SliderAction.SliderPageStepAdd)
    stage.settle()
    assert before - stage.point(f"step {last}.").y() == stage.view.viewport().height() * 9 // 10


def test_a_transcript_that_fits_does_not_scroll(stage):
    stage.add(ran("only this"))
    wheel(stage, 3)
    assert stage.view.verticalScrollBar().maximum() == 0
    stage.add(*steps(3, 80))
    assert "step 80." in stage.text()


def test_it_shows_nothing_past_the_cursor_which_may_move_back(stage):
    stage.write(*steps(2, 300))
    stage.move_to(200)
    assert stage.text().endswith("step 200.  ok")
    stage.click("step 199.")
    stage.move_to(40)
    assert stage.text().endswith("step 40.  ok")
    assert stage.view.current == 40


def test_revealing_a_request_goes_to_its_reply_and_says_so(stage, qtbot):
    request = stage.add(*steps(2, 50), asked())
    stage.add(said("The reply."), *steps(53, 200))
    with qtbot.waitSignal(stage.view.current_changed) as signal:
        stage.session.reveal.emit(request)
    assert signal.args == [request + 1]
    assert stage.view.accessibleDescription() == "The reply."
    assert 0 < stage.point("The reply.").y() < 250


def test_arrows_move_the_current_row_and_keep_it_in_view(stage):
    stage.add(*steps(2, 100))
    stage.press(Qt.Key.Key_Home)
    for _ in range(40):
        stage.press(Qt.Key.Key_Down)
    assert 30 < stage.view.current <= 40
    assert 0 < stage.point(f"step {stage.view.current}.").y() < 500
    stage.press(Qt.Key.Key_End)
    assert "step 100." in stage.text()


def test_a_click_in_the_gutter_names_its_row(stage, qtbot):
    stage.add(*steps(2, 5))
    with qtbot.waitSignal(stage.view.gutter_clicked) as signal:
        qtbot.mouseClick(stage.view.viewport(), LEFT, pos=QPoint(8, stage.point("step 4.").y()))
    assert signal.args == [4]


def test_a_damaged_event_spoils_only_its_own_row(stage):
    last = stage.write(*steps(2, 5))
    with sqlite3.connect(stage.run.log.path) as log:
        log.execute("UPDATE events SET body = '{' WHERE seq = 3")
    log.close()
    stage.move_to(last)
    assert all(words in stage.text() for words in ("step 2.", "Event 3 cannot be read", "step 4."))


def test_a_session_that_was_taken_away_is_heard_no_more(stage):
    stage.view.set_session(None)
    stage.add(ran("unseen"))
    stage.press(Qt.Key.Key_Down)
    assert stage.text() == ""
