"""Resuming, deleting and saving an experiment."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.core.text import count
from workbench.evaluate.experiments.control import delete_experiment, resume_detached
from workbench.evaluate.experiments.model import Experiment
from workbench.evaluate.experiments.report import Rows
from workbench.ui.experiments.words import spent
from workbench.ui.hub import Hub
from workbench.ui.widgets.fields import Field, line, tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.numbers import read_count, read_nano_usd, write_nano_usd
from workbench.ui.widgets.text import Prose

SAVES: dict[str, Rows | None] = {
    "CSV, by configuration…": "arms",
    "CSV, by task…": "tasks",
    "CSV, every trial…": "trials",
    "JSON…": None,
}


class ResumeExperiment(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, experiment: Experiment) -> None:
        super().__init__(hub, parent, "Resume the experiment", "Resume")
        assert experiment.setup
        self._id, usd, tokens = experiment.id, experiment.setup.max_nano_usd, experiment.setup.max_tokens
        left, errors = len(experiment.trials) - experiment.done, len(experiment.errors)
        self.budget = Field("Budget, $", line("", write_nano_usd(usd) if usd else "", 110))
        self.tokens = Field("Budget, in tokens", line("", str(tokens or ""), 110))
        self.retry = tick(f"Try the {count(errors, 'trial')} with an error again")
        self.retry.setChecked(errors > 0)
        state = f"{count(left, 'trial')} to go. Spent so far: {spent(experiment)}. A budget covers what is spent, too."
        parts = [part for part, wanted in ((self.budget, usd), (self.tokens, tokens), (self.retry, errors)) if wanted]
        self.arrange(Prose(experiment.name, most_lines=3), Prose(state, "quiet"), *parts)

    def prepare(self) -> Call:
        return partial(
            resume_detached,
            self.hub.workbench,
            self._id,
            max_nano_usd=self.budget.read(read_nano_usd) if self.budget.isVisible() else None,
            max_tokens=self.tokens.read(read_count) if self.tokens.isVisible() else None,
            retry_errors=self.retry.isChecked(),
        )


class DeleteExperiment(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, experiment: Experiment) -> None:
        super().__init__(hub, parent, "Delete the experiment", "Delete", "danger")
        self._id, self._runs = experiment.id, {trial.run for trial in experiment.trials if trial.run}
        effect = (
            f"Its results and its {count(len(self._runs), 'run')} are removed for good. The tasks stay as they are."
        )
        self.arrange(Prose(experiment.name, most_lines=3), Prose(effect, "quiet"))

    def prepare(self) -> Call:
        if self.hub.selected in self._runs:
            self.hub.let_go()
        return partial(delete_experiment, self.hub.workbench, self._id)
