"""Asks which runs and which kind of rows, counts them, and writes them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from workbench.client.exchanging.datasets import CalledOff, DatasetSpec, count_dataset, write_dataset
from workbench.core.messages import ROLES, Role
from workbench.core.text import one_line
from workbench.evaluate.experiments.rewards import rewards_by_run
from workbench.evaluate.experiments.store import list_experiments
from workbench.exchange.training.report import Kind, Report
from workbench.ui.datasets.job import Job
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_new_file
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field, tick
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import Label, Prose

_ABOUT = "JSON lines for TRL, with tools. Keys are hidden, and each row names its event."
_KINDS: dict[str, tuple[Kind, str]] = {
    "Supervised examples": ("sft", "Replies from turns that passed, each with the context that the model saw."),
    "Preference pairs": ("preference", "From forks with different verdicts, and calls that you edited or denied."),
    "Labelled steps": ("steps", "Every judged reply, with its round's verdict and its task's reward."),
}
_ROLES: dict[str, tuple[Role, ...]] = {**{role.title(): (role,) for role in ROLES}, "All roles": ROLES}
_ALL = "All runs"


class DatasetDialog(QDialog):
    def __init__(self, hub: Hub, parent: QWidget, experiment: str | None = None) -> None:
        """`experiment`: the id of the one to begin with."""
        super().__init__(parent)
        self.setWindowTitle("Training data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._hub, self._tasks, self._job, self._writing = hub, Tasks(self), Job(), False
        self.report: Report | None = None
        self._scopes: dict[str, list[str] | None] = {_ALL: None}
        if hub.session:
            name = f"This run: {one_line(hub.session.summary.title, 50)}"
            self._scopes = {name: [hub.session.run.id], **self._scopes}
        self.scope, self.kind, self.role = Choice(self._scopes), Choice(_KINDS), Choice(_ROLES)
        self.role.setCurrentText("Executor")
        self.whole = tick("Join each turn into one row", "Far fewer tokens. Train with assistant_only_loss=True.")
        self._kind = Field("Kind", self.kind)
        fields = (Field("Runs", self.scope), self._kind, Field("Replies of", self.role))
        self._form = boxed(column(*fields, row(self.whole, margins=(LABEL_WIDTH + 8, 0, 0, 0))))
        self.headline, self._bar = Label("", bold=True), Bar()
        self.skipped, self.caution = Prose("", "quiet", most_lines=9), Caution()
        self.outcome = Prose("", most_lines=5)
        self.cancel, self.save = Button("Close", self.reject), Button("Save as…", self._choose, "primary")
        self.save.setDefault(True)
        head = (Label("Export training data", scale=TITLE, bold=True), Prose(_ABOUT, "quiet"))
        counts = (rule(), self.headline, self._bar, self.skipped, self.caution, self.outcome)
        parts = (*head, self._form, *counts, None, row(None, self.cancel, self.save))
        self.setLayout(column(*parts, gap=10, margins=(20, 18, 20, 16)))
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_progress)
        for changed in (self.scope.currentIndexChanged, self.kind.currentIndexChanged, self.role.currentIndexChanged):
            changed.connect(self._count)
        self.whole.toggled.connect(self._count)
        self.finished.connect(lambda: self._job.call_off())
        self.resize(640, 420)
        self._listing = Tasks(self)
        self._listing.spawn(self._offer_experiments(experiment))
        self._count()

    def reject(self) -> None:
        """While it writes, it stays to say how that ended."""
        if self._writing:
            self._job.call_off()
        else:
            super().reject()

    def write(self, path: str) -> None:
        workbench, spec, job = self._hub.workbench, self._spec(), self._begin(writing=True)
        self._tasks.replace(self._write(lambda: write_dataset(workbench, spec(), path, job.note), path))

    def _choose(self) -> None:
        name = f"{_KINDS[self.kind.currentText()][0]}.jsonl"
        choose_new_file(self, "Save the training data", self.write, name, "JSON lines (*.jsonl)", "jsonl")

    def _spec(self) -> Callable[[], DatasetSpec]:
        """Reads the fields now. What it returns reads the home, on another thread."""
        workbench, runs = self._hub.workbench, self._scopes[self.scope.currentText()]
        kind, roles = _KINDS[self.kind.currentText()][0], _ROLES[self.role.currentText()]
        spec = DatasetSpec(kind, (), roles, whole_turns=kind == "sft" and self.whole.isChecked())
        return lambda: replace(
            spec,
            runs=[entry.id for entry in reversed(workbench.link.control.runs())] if runs is None else runs,
            rewards=rewards_by_run(workbench.home),
        )

    def _count(self) -> None:
        kind, about = _KINDS[self.kind.currentText()]
        self._kind.hint.say(about)
        self.whole.setEnabled(kind == "sft")
        self._present(None)
        workbench, spec, job = self._hub.workbench, self._spec(), self._begin(writing=False)
        self._tasks.replace(self._counted(lambda: count_dataset(workbench, spec(), job.note)))

    async def _counted(self, count: Callable[[], Report]) -> None:
        try:
            self._present(await self._hub.call(count))
        except MENDABLE as error:
            self.outcome.say(str(error), "bad")
        except CalledOff:
            return
        self._end()

    async def _write(self, write: Callable[[], Report], path: str) -> None:
        try:
            self._present(await self._hub.call(write))
            self.outcome.say(f"Saved as {path}", "good")
        except MENDABLE as error:
            self.outcome.say(str(error), "bad")
        except CalledOff:
            self.outcome.say("Cancelled. No file was written.", "quiet")
        self._end()

    async def _offer_experiments(self, wanted: str | None) -> None:
        with suppress(*MENDABLE):
            for each in await self._hub.call(lambda: list_experiments(self._hub.workbench.home)):
                name = f"Experiment {each.id}: {one_line(each.name, 50)}"
                self._scopes[name] = [trial.run for trial in each.trials if trial.run]
                self.scope.addItem(name)
                if each.id == wanted:
                    self.scope.setCurrentText(name)

    def _begin(self, *, writing: bool) -> Job:
        self._job.call_off()
        self._job, self._writing = Job(), writing
        self._form.setEnabled(not writing)
        self.save.setEnabled(False)
        self.cancel.setText("Cancel" if writing else "Close")
        self.outcome.say("")
        self._bar.show()
        self._show_progress()
        self._ticker.start()
        return self._job

    def _end(self) -> None:
        self._ticker.stop()
        self._writing = False
        self._bar.hide()
        self._form.setEnabled(True)
        self.cancel.setText("Close")
        self.save.setEnabled(bool(self.report and self.report.rows))
        self.headline.setText(self.report.headline() if self.report else "")
        if layout := self.layout():
            layout.activate()
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _show_progress(self) -> None:
        done, total, verb = self._job.done, self._job.total, "Writing" if self._writing else "Counting"
        self.headline.setText(f"{verb}: {done:,} of {total:,} runs read" if total else f"{verb}…")
        self._bar.fill([(done / total, "person")] if total else [])

    def _present(self, report: Report | None) -> None:
        self.report = report
        self.skipped.say("\n".join(f"{number:,} skipped: {why}" for number, why in report.reasons()) if report else "")
        self.caution.say("\n".join(report.cautions()) if report else "")
