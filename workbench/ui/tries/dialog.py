"""Starts several tries of one contract."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.client import ModelSpec, Run
from workbench.client.forks import contests
from workbench.core.errors import BadInput
from workbench.core.events import ContractAssigned
from workbench.core.text import one_line
from workbench.ui.hub import Hub
from workbench.ui.new_run.roles import read_model
from workbench.ui.widgets.fields import Choice, Field, line, lines, tick
from workbench.ui.widgets.form import Call
from workbench.ui.widgets.layout import row
from workbench.ui.widgets.numbers import read_count, read_nano_usd
from workbench.ui.widgets.progress import CopyProgress, ProgressDialog
from workbench.ui.widgets.text import Prose

Started = Callable[[str, str, bool], None]  # the parent, one of the tries, and whether the best is kept unasked
_LABELS = 84
_EFFECT = "Each try is a fork in a folder of its own. They work in parallel, are audited, and wait after that round."


class BestOfDialog(ProgressDialog):
    def __init__(self, hub: Hub, run: Run, number: int, started: Started, parent: QWidget) -> None:
        records = run.log.records(kinds=[ContractAssigned.kind])
        goals = {r.round: r.event.contract.goal for r in records if isinstance(r.event, ContractAssigned)}
        if not goals:
            raise BadInput("The run has no contract yet.")
        super().__init__(hub, parent, "Best of N", "Start the tries", CopyProgress())
        self._run, self._started, self._rounds = run, started, list(goals)
        self._made: list[str] = []
        self.contracts = Choice(f"Round {key}: {one_line(goal, 60)}" for key, goal in goals.items())
        self.contracts.setCurrentIndex(max(0, sum(key <= number for key in goals) - 1))
        self.count = Field("Tries", line("", "3", 70), label_width=_LABELS)
        self.models = Field(
            "Executors",
            lines(run.state().config.models.executor.id, 3, mono=True),
            hint="One PROVIDER:NAME a line, taken in turn. Empty means this run's own.",
            label_width=_LABELS,
        )
        self.budget = Field(
            "Budget",
            line("In dollars", width=130),
            hint="For all tries together. Empty means what this run has left under its cap, if it has one.",
            label_width=_LABELS,
        )
        self.automatic = tick("Keep the best for me", "By checks, then verdict, then cost, while this window is open.")
        self.automatic.setChecked(True)
        fields = (Field("Contract", self.contracts, label_width=_LABELS), self.count, self.models, self.budget)
        keep = row(self.automatic, None, margins=(_LABELS + 8, 0, 0, 0))
        self.arrange(Prose(_EFFECT, "quiet"), *fields, keep, self.progress, width=580)

    def prepare(self) -> Call:
        models = [ModelSpec(name) for name in self.models.each(read_model)]
        count, money = self.count.read(read_count), self.budget.optional(read_nano_usd)
        if not max(2, len(models)) <= count <= contests.MOST_TRIES:
            raise self.count.refuse(f"Ask for 2 to {contests.MOST_TRIES} tries, and at least one for each model.")
        workbench, run, made, progress = self.hub.workbench, self._run, self._made, self.progress.note
        number = self._rounds[self.contracts.currentIndex()]

        def start() -> None:
            for each in contests.start(
                workbench, run, count, models=models, number=number, max_nano_usd=money, progress=progress
            ):
                made.append(each.id)
                each.close()

        return start

    def settle(self, problem: str) -> None:
        if not problem:
            self._started(self._run.id, self._made[0], self.automatic.isChecked())
        super().settle(problem)
