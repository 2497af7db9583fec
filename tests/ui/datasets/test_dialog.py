import json
import threading

from PySide6.QtWidgets import QFileDialog

from tests.support.runs import Round, Script, write
from tests.ui.driving import choose, click
from workbench.evaluate.experiments.model import Experiment, Trial
from workbench.evaluate.experiments.store import save_experiment
from workbench.ui.datasets.dialog import DatasetDialog
from workbench.ui.datasets.job import Job


def test_the_dialog_counts_before_it_writes_and_a_cancelled_write_leaves_nothing(desk, ui, monkeypatch):
    run = desk.start(Script(Round([write("a")], check="true"), Round([write("b")], met=False)))
    run.wait()
    trial = Trial(task="t", workflow="audited", model="m", run=run.id, status="passed", reward=1)
    save_experiment(desk.home, Experiment(id="x123456", name="One", created_at=0, trials=(trial,)))
    window = ui.launch(desk.workbench, run)
    dialog = DatasetDialog(window.hub, window)
    dialog.open()
    ui.shows(dialog, "2 rows from 1 run")
    ui.shows(dialog, "2 skipped: Replies in turns that failed")
    choose(dialog.kind, "Preference pairs")
    ui.shows(dialog, "A pair needs forks")
    assert not dialog.save.isEnabled()
    ui.until(lambda: dialog.scope.count() == 3)
    choose(dialog.scope, "Experiment x123456: One")
    choose(dialog.kind, "Labelled steps")
    ui.shows(dialog, "4 rows from 1 run")

    (folder := desk.root / "data").mkdir()
    with monkeypatch.context() as patch:  # holds the writer until the person has clicked
        clicked, note = threading.Event(), Job.note
        patch.setattr(Job, "note", lambda *given: clicked.wait(60) and note(*given))
        dialog.write(str(folder / "rows.jsonl"))
        click(dialog, "Cancel")
        clicked.set()
        ui.shows(dialog, "No file was written")
    assert list(folder.iterdir()) == []

    click(dialog, "Save as…")
    chooser = ui.dialog(QFileDialog)
    chooser.fileSelected.emit(str(folder / "rows.jsonl"))
    chooser.reject()
    ui.shows(dialog, "Saved as")
    rows = [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]
    assert [(row["label"], row["reward"]) for row in rows[::2]] == [(True, 1), (False, 1)]
    click(dialog, "Close")
