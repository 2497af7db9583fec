import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from tests.support.runs import Script
from tests.ui.driving import click
from workbench.ui.preferences import Preferences
from workbench.ui.window import MainWindow

Area = Qt.DockWidgetArea
USUAL = {"runs": "Left", "plan": "Left", "evidence": "Right", "budget": "Right", "timeline": "Bottom"}


def places(window):
    panes = window.stage
    return {
        dock.name: "afloat" if dock.isFloating() else panes.dockWidgetArea(dock).name.removesuffix("DockWidgetArea")
        for dock in panes.docks
        if not dock.isHidden()
    }


def order(ui, name, words):
    dock = ui.window.panes.docks[name]
    click(dock.menu_button)
    menu = ui.dialog(QMenu)
    next(action for action in menu.actions() if action.text() == words).trigger()
    menu.close()


@pytest.fixture
def run(desk):
    return desk.workbench.create(desk.spec(Script()))


def test_moved_tabbed_floated_and_closed_docks_survive_a_restart_until_the_layout_is_reset(ui, desk, run):
    first = ui.launch(desk.workbench, run)
    assert places(first) == USUAL
    order(ui, "plan", "Tab with Evidence")
    order(ui, "budget", "Float")
    order(ui, "timeline", "Move to the top")
    order(ui, "runs", "Close")
    first.book["changes"].trigger()
    first.book["raw_event"].trigger()
    first.panes.docks.reveal("plan")
    first.close()
    assert not first.panes.docks["budget"].isVisible()

    second = ui.launch(desk.workbench, run)
    panes = second.panes
    assert places(second) == {"plan": "Right", "evidence": "Right", "budget": "afloat", "timeline": "Top"}
    assert second.stage.tabifiedDockWidgets(panes.docks["plan"]) == [panes.docks["evidence"]]
    assert (ui.page.tabs.currentWidget(), panes.inspector.currentWidget()) == (ui.page.changes, panes.debugger.raw)
    ui.until(lambda: panes.docks["evidence"].visibleRegion().isEmpty() and panes.docks["plan"].x() > 0)
    assert not second.book["dock_runs"].isChecked()
    second.book["verdicts"].trigger()
    second.book["reset_layout"].trigger()
    assert places(second) == USUAL and not second.stage.tabifiedDockWidgets(panes.docks["plan"])
    ui.until(lambda: (panes.docks["runs"].width(), panes.docks["evidence"].width()) == (255, 335))


def test_a_closed_dock_comes_back_when_asked_for_and_a_search_only_borrows_its_side(ui, desk, run):
    window = ui.launch(desk.workbench, run)
    for name in ("evidence", "timeline", "plan"):
        window.book[f"dock_{name}"].trigger()
    assert set(places(window)) == {"runs", "budget"}
    for action in ("facts", "to_event", "dock_plan"):
        window.book[action].trigger()
    assert places(window) == USUAL
    docks = window.panes.docks
    window.stage.resizeDocks([docks["runs"], docks["plan"]], [300, 200], Qt.Orientation.Vertical)
    ui.until(lambda: docks["runs"].height() >= 300)
    sizes = [dock.size() for dock in docks if not dock.isHidden()]
    window.book["find"].trigger()
    assert set(places(window)) == {"search", "evidence", "budget", "timeline"}
    click(window.panes.docks["search"], "Close the search")
    assert places(window) == USUAL
    ui.until(lambda: [dock.size() for dock in docks if not dock.isHidden()] == sizes)
    window.close()
    docks = ui.launch(desk.workbench, run).panes.docks
    ui.until(lambda: [dock.size() for dock in docks if not dock.isHidden()] == sizes)


def test_a_damaged_or_off_screen_layout_falls_back_and_costs_no_other_choice(ui, desk, run):
    first = ui.launch(desk.workbench, run)
    order(ui, "plan", "Float")
    for lost in (first, first.panes.docks["plan"]):
        lost.move(30_000, 30_000)
    first.close()
    second = ui.launch(desk.workbench, run)
    for found in (second, second.panes.docks["plan"]):
        assert second.screen().geometry().contains(found.mapToGlobal(found.rect().topLeft()))
    second.close()

    file = desk.home.root / "window.json"
    saved = json.loads(file.read_text())
    file.write_text(json.dumps(saved | {"docks": saved["docks"][:-40], "geometry": "zz", "closed": 7, "cap": "9"}))
    assert places(ui.launch(desk.workbench, run)) == USUAL
    assert ui.window.hub.preferences.cap == "9"


def test_no_dock_moves_when_the_panels_come_into_the_painted_frame(ui, desk, run, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(desk.home.root))
    window = MainWindow()
    ui.windows.append(window)
    window.resize(1280, 720)
    window.stage.expect(run=True)
    window.show()
    ui.until(lambda: window.painted)
    before = [window.stage.docks[name].width() for name in ("runs", "evidence")]
    window.furnish(desk.workbench)
    window.hub.start()
    window.begin(run.id)
    ui.banner("Interrupted")
    assert [window.stage.docks[name].width() for name in ("runs", "evidence")] == before


def test_the_preferences_of_a_newer_version_are_neither_read_nor_overwritten(desk):
    desk.home.create()
    file, newer = desk.home.root / "window.json", '{"format": 2, "cap": "9"}'
    file.write_text(newer)
    found = Preferences.load(desk.home)
    found.save(desk.home)
    assert (found.cap, file.read_text()) == ("5.00", newer)
