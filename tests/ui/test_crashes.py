import threading

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication

from tests.support.runs import KEY
from tests.ui.driving import choose, click, words
from workbench.core.errors import BadInput
from workbench.diagnostics import logs, reports
from workbench.ui.about import About
from workbench.ui.crashes.dialog import ReportDialog
from workbench.ui.tasks import Tasks


def shown(window):
    return [dialog for dialog in window.findChildren(ReportDialog) if dialog.isVisible()]


def test_errors_of_slots_tasks_and_threads_are_each_shown_once_and_the_report_is_copied_as_shown(ui, desk):
    window, problems = ui.launch(desk.workbench), []
    window.hub.problem.connect(problems.append)

    def in_slot():
        raise RuntimeError(f"<b>{KEY}</b>")

    async def in_task():
        raise LookupError("of a task")

    def mendable():
        raise BadInput("Mend this.")

    with window.crashes.watching():
        for _ in range(100):
            QTimer.singleShot(0, in_slot)
        dialog = ui.dialog(ReportDialog)
        assert not dialog.isModal() and "Your runs go on" in "\n".join(words(dialog))
        click(dialog, "Copy report")
        report = QGuiApplication.clipboard().text()
        assert report == dialog.report.toPlainText() == reports.saved(desk.home)[-1].read_text()
        assert all(part in report for part in ("RuntimeError: <b>[key hidden]</b>", "in in_slot", "Qt 6", "Started"))
        assert KEY not in report and len(shown(window)) == 1 and not problems

        for cause, text in (
            (lambda: Tasks(window).spawn(in_task()), "LookupError: of a task"),
            (threading.Thread(target=lambda: 1 / 0).start, "ZeroDivisionError"),
        ):
            click(dialog, "Close")
            cause()
            dialog = ui.dialog(ReportDialog)
            assert text in dialog.report.toPlainText().split("Recent log")[0]

        click(dialog, "Close")
        QTimer.singleShot(0, mendable)
        QTimer.singleShot(0, lambda: [][0])
        ui.until(lambda: len(problems) == 2)
        assert problems[0] == "Mend this." and "another error" in problems[1] and not shown(window)
    text = logs.path(desk.home).read_text()
    assert text.count("in in_slot") == 1 and "has come 100 times" in text and "IndexError" in text


def test_a_hard_crash_is_offered_at_the_next_start_and_the_log_is_in_the_help_menu(ui, desk):
    logs.make_folder(desk.home)
    (logs.folder(desk.home) / ".window-99999999.fault").write_text("Fatal Python error: Segmentation fault\n")
    window = ui.launch(desk.workbench)
    with window.crashes.watching():
        dialog = ui.dialog(ReportDialog)
        assert "crashed last time" in dialog.windowTitle() and "Segmentation fault" in dialog.report.toPlainText()
        click(dialog, "Close")
    assert not list(logs.folder(desk.home).glob(".*.fault"))
    window.book["logs"].trigger()
    dialog = ui.dialog(ReportDialog)
    assert "An earlier window crashed" in dialog.report.toPlainText()
    choose(dialog.which, "The last crash")
    click(dialog, "Copy report")
    assert QGuiApplication.clipboard().text() == reports.saved(desk.home)[-1].read_text()
    click(dialog, "Close")
    window.book["about"].trigger()
    assert all(part in "\n".join(words(ui.dialog(About))) for part in ("Version", "MIT", "Lesser General Public"))
