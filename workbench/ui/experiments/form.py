"""The form for a new experiment."""

import glob
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QListWidget, QListWidgetItem, QWidget

from workbench.client import ModelSpec, Workbench
from workbench.client.setup.providers import Providers
from workbench.core.config import Workflow
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import SCRIPTED_LIAR
from workbench.core.money import Price
from workbench.core.text import count, one_line
from workbench.evaluate.experiments.control import start_detached
from workbench.evaluate.experiments.model import SCRIPTED_NOTE, Setup
from workbench.evaluate.experiments.tasks import Task, bundled_tasks
from workbench.evaluate.experiments.variables import obstacle, tasks_here
from workbench.ui.experiments.models import INDENT, ModelRows
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold, Scroller
from workbench.ui.widgets.fields import LABEL_WIDTH, Field, WrongField, line, tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.numbers import read_count, read_nano_usd
from workbench.ui.widgets.text import Label, tip


def scripted_example() -> Setup:
    return Setup(folder=str(bundled_tasks()), models=(ModelSpec(SCRIPTED_LIAR),))


def _survey(workbench: Workbench, folder: str) -> list[tuple[Task, str]]:
    """Each task, with why it cannot run here."""
    environ = workbench.link.environ
    return [(task, obstacle(task, environ)) for task in tasks_here(folder, (), environ)]


class NewExperiment(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, started: Callable[[str], None]) -> None:
        super().__init__(hub, parent, "New experiment", "Start")
        self._started, self._id, self._reading = started, "", Tasks(self)
        self.name = Field("Name", line("Optional"))
        choose = Button("Choose…", lambda: self.folder.browse("Choose a folder of tasks"))
        self.folder: Field = Field("Tasks", line("The bundled tasks, or a folder of Harbor tasks"), choose)
        self._found: list[tuple[Task, str]] = []
        self.tasks = QListWidget()
        self.tasks.setAccessibleName("Tasks to run")
        self.tasks.setProperty("kind", "field")
        self.tasks.setSpacing(2)
        self.tasks.setFixedHeight(8 * (self.fontMetrics().height() + 5) + 12)
        self.tasks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.workflows: dict[Workflow, QCheckBox] = {
            "audited": tick("Audited", "A manager assigns work, and an auditor judges it."),
            "linear": tick("Linear", "One context acts until it says done. It is the baseline."),
        }
        self.models = ModelRows(hub)
        self.repeats, self.parallel = _number("Repeats", "3"), _number("In parallel", "2")
        self.budget, self.tokens = _number("Budget, $", "10.00", "No limit"), _number("Budget, tokens", "", "No limit")
        for field in (self.budget, self.tokens):
            field.setToolTip(tip("For all trials together."))
        self.trial_usd, self.trial_tokens = (_number(f"A trial, {unit}", "", "No limit") for unit in ("$", "tokens"))
        self.rounds = _number("A trial, rounds", str(Setup.model_fields["max_rounds"].default))
        rarer = boxed(column(self.models.seats, _pair(self.trial_usd, self.trial_tokens), self.rounds, gap=6))
        self.more = Fold("Models for each role, and limits of one trial", lambda: rarer)
        self.more.set_open(False)
        self.more.header.clicked.connect(lambda: self._reveal(rarer))
        self.total = Label("", "quiet")
        (title := Label("Workflows")).setFixedWidth(LABEL_WIDTH)
        body = column(
            self.name,
            self.folder,
            row(self.tasks, margins=INDENT),
            row(title, row(*self.workflows.values(), gap=18), None),
            self.models,
            _pair(self.repeats, self.parallel),
            _pair(self.budget, self.tokens),
            self.more,
        )
        self._body = Scroller(body, margins=(0, 0, 4, 0))
        self.arrange(self._body, self.total, grow=self._body)
        self.resize(760, min(640, parent.height() - 40))
        self._typing = QTimer(self, singleShot=True, interval=300)
        self._typing.timeout.connect(lambda: self._reading.replace(self._read_tasks()))
        self.folder.edited.connect(self._forget_tasks)
        for box in self.workflows.values():
            box.setChecked(True)
            box.toggled.connect(self._add_up)
        for changed in (self.tasks.itemChanged, self.repeats.edited, self.models.edited):
            changed.connect(self._add_up)
        self._reading.spawn(self._read_tasks())

    def prepare(self) -> Call:
        try:
            setup = self._setup()
            prices = self.models.prices.answers(required=bool(setup.max_nano_usd or setup.trial_nano_usd))
        except WrongField as wrong:
            self.more.set_open(self.more.is_open or self.more.isAncestorOf(wrong.field))
            self._reveal(wrong.field)
            raise
        return partial(self._start, setup, self.name.text, prices)

    def settle(self, problem: str) -> None:
        if not problem:
            self._started(self._id)
        super().settle(problem)

    def _setup(self) -> Setup:
        ticked = self._ticked()
        if self.tasks.count() and not ticked:
            raise self.folder.refuse("Choose at least one task.")
        return Setup(
            folder=self._folder(),
            only=() if len(ticked) == self.tasks.count() else tuple(glob.escape(task.name) for task, _ in ticked),
            workflows=tuple(name for name, box in self.workflows.items() if box.isChecked()),
            models=self.models.specs(),
            repeats=self.repeats.read(read_count),
            parallel=self.parallel.read(read_count),
            max_nano_usd=self.budget.optional(read_nano_usd),
            max_tokens=self.tokens.optional(read_count),
            manager=self.models.seat("manager"),
            auditor=self.models.seat("auditor"),
            trial_nano_usd=self.trial_usd.optional(read_nano_usd),
            trial_tokens=self.trial_tokens.optional(read_count),
            max_rounds=self.rounds.read(read_count),
        )

    def _start(self, setup: Setup, name: str, prices: dict[str, Price]) -> None:
        for model, price in prices.items():
            Providers(self.hub.workbench).set_price(model, price)
        self._id = start_detached(self.hub.workbench, setup, name).id

    def _reveal(self, part: QWidget) -> None:
        QTimer.singleShot(50, self, lambda: self._body.ensureWidgetVisible(part, 0, 10))  # once it is laid out

    def _folder(self) -> str:
        return self.folder.text or str(bundled_tasks())

    def _ticked(self) -> list[tuple[Task, str]]:
        items = map(self.tasks.item, range(self.tasks.count()))
        return [
            found for found, item in zip(self._found, items, strict=False) if item.checkState() == Qt.CheckState.Checked
        ]

    def _add_up(self) -> None:
        models = self.models.chosen
        arms = len(models) * sum(box.isChecked() for box in self.workflows.values())
        tasks, repeats = sum(not why for _, why in self._ticked()), 0
        with suppress(BadInput):
            repeats = read_count(self.repeats.text)
        sizes = f"{count(tasks, 'task')} × {count(arms, 'configuration')} × {count(repeats, 'repeat')}"
        self.total.setText(f"{sizes} = {count(tasks * arms * repeats, 'trial')}")
        self.caution.say(SCRIPTED_NOTE if any(name == SCRIPTED_LIAR for name, _ in models) else "")

    def _forget_tasks(self) -> None:
        self._reading.cancel()
        self.tasks.clear()
        self._typing.start()

    async def _read_tasks(self) -> None:
        try:
            tasks = await self.hub.call(_survey, self.hub.workbench, self._folder())
        except MENDABLE as error:
            self.folder.complain(str(error))
            tasks = []
        self._found = tasks
        for task, why in tasks:
            needs = f"will be skipped: {why}" if why else "runs in the sandbox"
            item = QListWidgetItem(one_line(f"{task.name} — {needs}", 300))
            item.setToolTip(tip(why or task.instruction))
            item.setCheckState(Qt.CheckState.Checked)
            self.tasks.addItem(item)
        self._add_up()


def _number(label: str, text: str, placeholder: str = "") -> Field:
    return Field(label, line(placeholder, text, 130))


def _pair(*fields: Field) -> QHBoxLayout:
    layout = row()
    for field in fields:
        layout.addWidget(field, 1, Qt.AlignmentFlag.AlignTop)
    return layout
