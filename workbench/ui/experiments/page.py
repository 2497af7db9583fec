"""One experiment: how far it is, what can be done with it, and its results."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from workbench.core.text import count
from workbench.evaluate.experiments.control import resume_detached, stop_experiment
from workbench.evaluate.experiments.model import Experiment
from workbench.evaluate.experiments.report import Rows, save_report
from workbench.ui.datasets.dialog import DatasetDialog
from workbench.ui.experiments.dialogs import SAVES, DeleteExperiment, ResumeExperiment
from workbench.ui.experiments.shelf import Entry
from workbench.ui.experiments.summary import SummaryTab
from workbench.ui.experiments.trials import TrialsTab
from workbench.ui.experiments.words import experiment_look, extent, spent
from workbench.ui.hub import Hub
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_new_file
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Bar, Pill
from workbench.ui.widgets.text import Elided, Prose


class ExperimentPage(QWidget):
    acted = Signal()

    def __init__(self, hub: Hub, open_run: Callable[[str], None]) -> None:
        super().__init__()
        self._hub = hub
        self.entry: Entry | None = None
        self.title, self.status, self.facts = Elided(scale=TITLE, bold=True), Pill(), Elided("", "quiet")
        self.stop, self.resume = Button("Stop", self._stop), Button("Resume", self._resume, "primary")
        self.save, self.delete = Button("Save as…", self._offer_formats), Button("Delete…", self.ask_delete)
        self.bar, self.note = Bar(), Prose("", "attention")
        self.detail, self.outcome = Prose("", most_lines=3), Prose("", most_lines=3)
        self.summary, self.trials, self.tabs = SummaryTab(), TrialsTab(hub, open_run), QTabWidget()
        self.tabs.tabBar().setAccessibleName("Results")
        self.tabs.addTab(self.summary, "Summary")
        self.tabs.addTab(self.trials, "Trials")
        top = row(self.title, self.status, None, self.stop, self.resume, self.save, self.delete)
        notes = (self.facts, self.bar, self.note, self.detail, self.outcome)
        self.setLayout(column(column(top, *notes, gap=4, margins=(16, 12, 16, 2)), self.tabs, gap=0, grow=self.tabs))

    @property
    def experiment(self) -> Experiment:
        assert self.entry
        return self.entry.experiment

    def present(self, entry: Entry) -> None:
        if entry is self.entry:
            return
        if not self.entry or self.experiment.id != entry.experiment.id:
            self.outcome.say("")
            self.summary.to_top()
        self.entry, experiment = entry, entry.experiment
        look, running, trials = experiment_look(experiment), experiment.status == "running", len(experiment.trials)
        self.title.setText(experiment.name)
        self.status.say(look.word, look.tone)
        facts = [extent(experiment), f"{experiment.done:,} of {count(trials, 'trial')} done", spent(experiment)]
        facts += [f"{count(len(experiment.skipped), 'task')} skipped"] if experiment.skipped else []
        facts += [time.strftime("%d %b %Y, %H:%M", time.localtime(experiment.created_at)), experiment.id]
        self.facts.setText(" · ".join(facts))
        self.bar.fill([(experiment.done / max(1, trials), "person")])
        self.bar.setAccessibleName(facts[1])
        self.bar.setVisible(experiment.done < trials)
        self.note.say(experiment.note)
        self.detail.say(experiment.detail)
        self.stop.setVisible(running or bool(experiment.setup and experiment.status == "interrupted"))
        self.resume.setVisible(bool(experiment.setup and not running and (experiment.resumable or experiment.errors)))
        self.resume.setText("Resume" if experiment.resumable else "Retry errors")
        self.delete.setEnabled(not running)
        self.summary.present(experiment, entry.arms)
        self.trials.present(experiment)

    def ask_delete(self) -> None:
        if self.isVisible() and self.delete.isEnabled():
            self._ask(DeleteExperiment(self._hub, self, self.experiment))

    def _ask(self, dialog: DeleteExperiment | ResumeExperiment) -> None:
        dialog.accepted.connect(self.acted)
        dialog.open()

    def _stop(self) -> None:
        self._attempt(self.stop, partial(stop_experiment, self._hub.workbench, self.experiment.id))

    def _resume(self) -> None:
        if self.experiment.status == "budget" or self.experiment.errors:
            self._ask(ResumeExperiment(self._hub, self, self.experiment))
        else:
            self._attempt(self.resume, partial(resume_detached, self._hub.workbench, self.experiment.id))

    def _offer_formats(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for title, rows in SAVES.items():
            menu.addAction(title, partial(self._choose_file, rows))
        menu.addSeparator()
        menu.addAction("Training data…", lambda: DatasetDialog(self._hub, self, self.experiment.id).open())
        menu.popup(self.save.mapToGlobal(self.save.rect().bottomLeft()))

    def _choose_file(self, rows: Rows | None) -> None:
        suffix, experiment = "csv" if rows else "json", self.experiment

        def save(path: str) -> None:
            self._attempt(self.save, partial(save_report, experiment, rows, path), f"Saved {path}")

        name, kinds = f"{experiment.id}.{suffix}", f"{suffix.upper()} (*.{suffix})"
        choose_new_file(self, "Save the results", save, name, kinds, suffix)

    def _attempt(self, button: Button, call: Callable[[], object], success: str = "") -> None:
        def done(problem: str) -> None:
            button.setEnabled(True)
            self.outcome.say(problem or success, "bad" if problem else "good")
            self.acted.emit()

        button.setEnabled(False)
        self.outcome.say("")
        self._hub.attempt(call, done)
