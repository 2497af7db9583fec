import json
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from tests.exchange.bundle.making import stored
from tests.ui.driving import click, fill
from workbench.client.exchanging.bundles import open_bundle
from workbench.ui.datasets.dialog import DatasetDialog
from workbench.ui.exchange.importing import ImportDialog
from workbench.ui.experiments.view import Experiments
from workbench.ui.forks.dialog import ForkDialog
from workbench.ui.tasks import finish_threads


def drop(window, *urls):
    data = QMimeData()
    data.setUrls(list(urls))
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    how = (QPointF(600, 300), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(window, entering := QDragEnterEvent(*how))
    if entering.isAccepted():
        QApplication.sendEvent(window, dropping := QDropEvent(*how))
        assert dropping.dropAction() == Qt.DropAction.CopyAction
    return entering.isAccepted()


def test_the_welcome_page_imports_a_bundle_after_a_mistake_and_says_what_it_lacks(ui, desk, bundle):
    window = ui.launch(desk.workbench)
    click(window.panes.welcome, "Import a run…")
    dialog = ui.dialog(ImportDialog)
    fill(dialog.path, desk.root / "<b>nowhere")
    click(dialog, "Import")
    ui.shows(dialog, "There is no file or folder")
    fill(dialog.path, bundle)
    click(dialog, "Import")
    ui.shows(dialog, "it was verified")
    ui.shows(dialog, "Left out, since they may hold secrets: .env")
    click(dialog, "Close")
    ui.status("Imported")


def test_dropped_files_are_imported_one_after_the_other(ui, desk, bundle):
    steps = [{"step_id": 1, "source": "user", "message": "Dropped goal"}]
    atif = {"schema_version": "ATIF-v1.4", "session_id": "s", "agent": {"name": "a", "version": "1"}, "steps": steps}
    (trajectory := desk.root / "a trajectory.json").write_text(json.dumps(atif))
    window = ui.launch(desk.workbench)
    assert not drop(window, QUrl("https://example.org/run.workbench"))
    assert drop(window, *(QUrl.fromLocalFile(str(path)) for path in (bundle, trajectory)))
    for path in (bundle, trajectory):
        ui.shows(dialog := ui.dialog(ImportDialog), f"{path.name} is open")
        click(dialog, "Close")
    ui.until(lambda: len(window.hub.runs) == 2 and window.hub.session and ui.summary.title == "Dropped goal")


@pytest.mark.slow
def test_a_harbor_job_opens_in_experiments(ui, desk):
    window = ui.launch(desk.workbench)
    drop(window, QUrl.fromLocalFile(str(Path(__file__).parents[2] / "evaluate/harbor/job")))
    experiments = ui.dialog(Experiments)
    ui.until(lambda: experiments.list.count() == 1 and experiments.page.isVisible())


@pytest.mark.slow
def test_the_menus_open_experiments_and_training_data(ui, desk):
    window = ui.launch(desk.workbench)
    assert not window.book["export"].isEnabled()
    for action, kind in (("experiments", Experiments), ("dataset", DatasetDialog)):
        window.book[action].trigger()
        assert ui.dialog(kind).close()


def test_cancelling_an_import_leaves_nothing(ui, desk, bundle):
    window = ui.launch(desk.workbench)
    window.book["import"].trigger()
    dialog, halfway, cancelled = ui.dialog(ImportDialog), threading.Event(), threading.Event()
    note = dialog.progress.note

    def held(done, total):
        if total and done > total * 0.6:
            halfway.set()
            cancelled.wait()
        note(done, total)

    dialog.progress.note = held
    dialog.take(str(bundle))
    try:
        ui.until(halfway.is_set)
        ui.shows(dialog, "%")
        click(dialog, "Cancel")
    finally:
        cancelled.set()
    finish_threads(60)
    assert stored(desk.home) == [] and not window.panes.problem.isVisible()


def test_the_fork_dialog_shows_a_bundles_powers_and_keeps_them_only_on_trust(ui, desk, bundle):
    run = open_bundle(desk.workbench.link, bundle)
    ui.launch(desk.workbench, run).book["fork"].trigger()
    dialog = ui.dialog(ForkDialog)
    ui.shows(dialog, "Not taken from the bundle: no sandbox")
    click(dialog.trust)
    ui.shows(dialog, "Kept, since you trust the bundle: no sandbox")
    click(dialog, "Fork")
    ui.until(lambda: ui.window.hub.session and ui.summary.parent == run.id)
    assert ui.summary.autonomy == "full" and (desk.root / "user/my project-fork/b.txt").exists()
