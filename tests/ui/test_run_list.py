from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.runs import Script
from tests.support.stored import share_log
from tests.ui.driving import choose, click, fill


def indexed(desk, count):
    """Rows in the index, newest first: every third has failed, and the rest are verified."""
    model = desk.workbench.create(desk.spec(Script())).summary()
    for number in range(count):
        names = {"id": f"r{number}", "title": f"Mend Straße {number}", "created_at": 1e9 - number, "reason": None}
        share_log(desk.home, model.id, names["id"])
        desk.workbench.link.control.index(
            model.model_copy(update={**names, "status": "verified" if number % 3 else "failed"})
        )
    desk.workbench.delete(model.id)


def test_a_long_list_is_filtered_by_words_and_status_and_says_when_nothing_matches(ui, desk):
    indexed(desk, 12)
    window = ui.launch(desk.workbench)
    panel = window.panes.runs
    ui.until(panel.filter.isVisible)
    fill(panel.filter.text, "STRASSE r1")
    assert [run.id for run in panel.model.runs] == ["r1", "r10", "r11"] and panel.model.rowCount() == 3
    ui.shows(window, "3 of 12")
    choose(panel.filter.status, "Failed")
    ui.shows(panel, "No run matches.")
    click(panel, "Show all")
    assert panel.model.rowCount() == 12

    choose(panel.filter.status, "Failed")
    desk.workbench.link.control.index(panel.model.runs[0].model_copy(update={"status": "verified", "last_seq": 9}))
    ui.until(lambda: [run.id for run in panel.model.runs] == ["r3", "r6", "r9"])
    QTest.keyClick(panel.filter.text, Qt.Key.Key_Escape)
    assert panel.model.rowCount() == 12 and panel.model.index(1).data() == "Mend Straße 1"
