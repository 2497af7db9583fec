import signal
import subprocess
import sys
import threading

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QToolButton

from tests.support.runs import KEY, Round, Script, ask, until, write
from tests.ui.driving import click, click_row, fill, words
from workbench.client import Workbench
from workbench.ui.frame.confirm import ConfirmDelete
from workbench.ui.preferences import Preferences
from workbench.ui.theme import load_theme
from workbench.ui.widgets.rows import ROW


def rows(window):
    model = window.panes.runs.model
    return [model.index(place).data(ROW) for place in range(model.rowCount())]


def choose_run(window, place):
    click_row(window.panes.runs.list, window.panes.runs.model.index(place))


def test_the_empty_window_offers_the_demo_which_is_labelled_scripted(ui, desk):
    window = ui.launch(desk.workbench)
    assert [ui.tool(name).isEnabled() for name in ("new_run", "continue", "pause", "stop")] == [True] + [False] * 3
    click(window.panes.welcome, "Watch the demo")
    ui.status("Running")
    assert "Scripted model" in words(ui.page.header)
    assert ui.until(lambda: rows(window))[0].detail.startswith("scripted")
    assert "(scripted)" in window.windowTitle()
    assert "not a real model" in window.status.models.text()


def test_closing_the_window_stops_no_run_and_reopening_reattaches(ui, desk):
    script, go_on = Script(Round([write("a.txt")])), threading.Event()
    script.before = lambda seen: seen.role == "executor" and go_on.wait(120) and None
    run = desk.start(script)
    desk.workbench.create(desk.spec(Script(), goal="A newer run."))
    first = ui.launch(desk.workbench, run)
    ui.until(lambda: [crumb.text() for crumb in ui.page.header.crumbs] == ["Round 1", "Execute", "Turn 1"])
    worker = run.summary().worker_pid
    first.close()

    second = ui.launch(Workbench(desk.home, desk.environ))
    ui.status("Running")
    assert (ui.summary.id, ui.summary.worker_pid) == (run.id, worker)
    assert [index.row() for index in ui.until(second.panes.runs.list.selectedIndexes)] == [1]
    go_on.set()
    ui.status("Verified")


def test_interrupted_runs_are_offered_at_launch_and_not_resumed_unasked(ui, desk):
    runs = [desk.workbench.create(desk.spec(Script(), goal=goal)) for goal in ("First.", "Second.")]
    window = ui.launch(desk.workbench)
    ui.shows(window.panes.offer, "2 runs were interrupted: “Second.”, “First.”")
    assert [run.log.last_seq() for run in runs] == [1, 1]
    click(window.panes.offer, "Resume all")
    ui.until(lambda: [row.look.word for row in rows(window)] == ["Verified", "Verified"])
    assert not window.panes.offer.isVisible()


def test_a_run_that_cannot_be_opened_is_reported_and_hides_no_other(ui, desk):
    sound, broken = (desk.workbench.create(desk.spec(Script(), goal=goal)) for goal in ("Sound.", "Broken."))
    broken.close()
    for file in desk.home.run(broken.id).glob("log.db*"):
        file.write_bytes(b"not a database" * 100)
    window = ui.launch(desk.workbench)
    ui.until(lambda: len(rows(window)) == 2)
    choose_run(window, 0)
    ui.shows(window.panes.unreadable, str(desk.home.log(broken.id)))
    assert [row.look.word for row in rows(window)] == ["Damaged", "Interrupted"]
    choose_run(window, 1)
    assert ui.until(lambda: window.hub.session).run.id == sound.id


def test_a_new_run_takes_neither_the_selection_nor_the_focus_and_drafts_stay_with_their_run(ui, desk):
    first = desk.start(Script(ask("One?")))
    window = ui.launch(desk.workbench, first)
    ui.banner("The manager asks")
    editor = ui.page.message.editor
    editor.setFocus()
    fill(editor, "half a thought")
    second = desk.start(Script(ask("Two?")))
    ui.until(lambda: ui.tool("needs_you").text() == "Needs you: 2")
    assert (ui.summary.id, window.focusWidget()) == (first.id, editor)
    assert [index.row() for index in window.panes.runs.list.selectedIndexes()] == [1]

    ui.press("F8")
    ui.until(lambda: ui.summary.id == second.id)
    assert editor.toPlainText() == ""
    ui.press("F8")
    ui.until(lambda: editor.toPlainText() == "half a thought")


def test_a_run_is_deleted_from_the_list_only_when_confirmed(ui, desk):
    kept, gone = (desk.workbench.create(desk.spec(Script(), goal=goal)) for goal in ("Kept.", "Gone."))
    window = ui.launch(desk.workbench, gone)
    ui.until(lambda: len(rows(window)) == 2)
    window.panes.runs.list.setFocus()
    ui.press("Delete")
    QTest.keyClick(ui.dialog(ConfirmDelete), Qt.Key.Key_Return)
    ui.until(lambda: not window.findChildren(ConfirmDelete))
    assert len(desk.workbench.runs()) == 2

    window.panes.runs.list.setFocus()
    ui.press("Delete")
    click(ui.dialog(ConfirmDelete).confirm)
    ui.until(lambda: [row.title for row in rows(window)] == ["Kept."])
    assert [folder.name for folder in desk.home.runs.iterdir()] == [kept.id]
    assert window.panes.welcome.isVisible() and not window.panes.problem.isVisible()


def test_a_desktop_launch_paints_first_and_starts_runs_with_the_login_environment(ui, desk):
    shell_done = threading.Event()

    def login():
        shell_done.wait(60)
        return desk.environ | {"FROM_PROFILE": "yes"}

    window = ui.launch(Workbench(desk.home, {}), environment=login)
    click(window.panes.welcome, "Watch the demo")
    assert desk.workbench.runs() == []
    shell_done.set()
    assert ui.until(lambda: window.hub.session).state.config.environment["FROM_PROFILE"] == "yes"
    assert window.hub.workbench.link.keys["openai"] == KEY


def test_the_chosen_colours_reach_the_widgets_and_are_remembered(ui, desk):
    window = ui.launch(desk.workbench)
    window.book["dark"].trigger()
    assert window.grab().toImage().pixelColor(1200, 400) == load_theme(True).surface
    window.close()
    assert ui.launch(desk.workbench).book["dark"].isChecked()
    ui.window.book["system"].trigger()
    assert ui.window.grab().toImage().pixelColor(1200, 400) == load_theme(False).surface


def test_every_control_has_a_name_and_the_window_fits_a_small_screen(ui, desk):
    window = ui.launch(desk.workbench, desk.workbench.create(desk.spec(Script(), goal="x" * 5000)))
    window.new_run.open()
    window.open_settings()
    window.book["controls"].trigger()
    for kind in (QAbstractButton, QLineEdit, QPlainTextEdit, QComboBox, QAbstractItemView):
        for control in window.findChildren(kind):
            part_of_another = isinstance(control.parent(), QComboBox) or control.isWindow()
            if control.isVisible() and not part_of_another:
                named = control.accessibleName() or (isinstance(control, QToolButton) and control.text())
                assert named, control
    assert (window.width(), window.height()) == (1280, 720)
    assert window.minimumSizeHint().width() <= 1024


def test_the_real_entry_point_opens_the_run_and_exits_cleanly_on_a_signal(desk):
    run = desk.workbench.create(desk.spec(Script()))
    environ = desk.environ | {"QT_QPA_PLATFORM": "offscreen", "SHELL": "/bin/true"}
    with subprocess.Popen([sys.executable, "-m", "workbench", run.id], env=environ, stderr=subprocess.PIPE) as process:
        try:
            until(lambda: Preferences.load(desk.home).run == run.id or process.poll() is not None)
            process.send_signal(signal.SIGTERM)
            errors = process.communicate(timeout=30)[1].decode()
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors) == (0, False), errors
    assert Preferences.load(desk.home).geometry
