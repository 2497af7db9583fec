"""The form for a new experiment."""

import glob
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from workbench.client import ModelSpec, Workbench
from workbench.client.models import SCRIPTED_LIAR
from workbench.core.config import Workflow
from workbench.core.text import count, one_line
from workbench.evaluate.experiments.control import start_detached
from workbench.evaluate.experiments.model import SCRIPTED_NOTE, Setup
from workbench.evaluate.experiments.tasks import Task, bundled_tasks
from workbench.evaluate.experiments.variables import obstacle, tasks_here
from workbench.ui.hub import Hub
from workbench.ui.new_run.lookup import offered_models
from workbench.ui.new_run.roles import read_model
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice, Field, line, tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.numbers import read_count, read_nano_usd
from workbench.ui.widgets.text import Label, tip

_LABELS = 84


def scripted_example() -> Setup:
    return Setup(folder=str(bundled_tasks()), models=(ModelSpec(SCRIPTED_LIAR),))


def _survey(workbench: Workbench, folder: str) -> list[tuple[Task, str]]:
    """Each task, with why it cannot run here."""
    environ = workbench.link.environ
    return [(task, obstacle(task, environ)) for task in tasks_here(folder, (), environ)]


class NewExperiment(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, started: Callable[[str], None]) -> None:
        super().__init__(hub, parent, "New experiment", "Start")
        self._started, self._id, self._reading, self._offering = started, "", Tasks(self), Tasks(self)
        field = partial(Field, label_width=_LABELS)
        self.name = field("Name", line("Optional"))
        self.folder = field(
            "Tasks", line("The bundled tasks, or a folder of Harbor tasks"), Button("Choose…", self._choose)
        )
        self._found: list[tuple[Task, str]] = []
        self.tasks = QListWidget()
        self.tasks.setAccessibleName("Tasks to run")
        self.tasks.setProperty("kind", "field")
        self.tasks.setSpacing(2)
        self.tasks.setMinimumHeight(8 * (self.fontMetrics().height() + 5) + 12)
        self.tasks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.workflows = {
            "audited": tick("Audited", "A manager assigns work, and an auditor judges it."),
            "linear": tick("Linear", "One context acts until it says done. It is the baseline."),
        }
        self.models: list[Field] = []
        self._model_rows, self._offered = column(gap=6), [SCRIPTED_LIAR]
        self.more = Button("Add a model", self._add_model, "link")
        self.repeats = field("Repeats", line("", "3", 60))
        self.parallel = Field("Parallel", line("", "2", 60), label_width=56)
        self.budget = Field("Budget, $", line("No limit", "10.00", 90), label_width=70)
        self.budget.setToolTip(tip("For all trials together."))
        self.total = Label("", "quiet")
        (title := Label("Workflows")).setFixedWidth(_LABELS)
        indent = (_LABELS + 8, 0, 0, 0)
        listed = row(self.tasks, margins=indent)
        self._add_model()
        self.arrange(
            self.name,
            self.folder,
            listed,
            row(title, row(*self.workflows.values(), gap=18), None),
            column(self._model_rows, row(self.more, None, margins=indent), gap=2),
            row(self.repeats, self.parallel, self.budget),
            row(self.total, margins=indent),
            width=640,
            grow=listed,
        )
        self._typing = QTimer(self, singleShot=True, interval=300)
        self._typing.timeout.connect(lambda: self._reading.replace(self._read_tasks()))
        self.folder.edited.connect(self._forget_tasks)
        for box in self.workflows.values():
            box.setChecked(True)
            box.toggled.connect(self._add_up)
        self.tasks.itemChanged.connect(self._add_up)
        self.repeats.edited.connect(self._add_up)
        self._reading.spawn(self._read_tasks())
        self._offering.spawn(self._offer_models())

    def prepare(self) -> Call:
        workflows: tuple[Workflow, ...] = tuple(
            name for name in ("audited", "linear") if self.workflows[name].isChecked()
        )
        ticked = self._ticked()
        if self.tasks.count() and not ticked:
            raise self.folder.refuse("Choose at least one task.")
        names = [self.models[0].read(read_model), *(each.optional(read_model) for each in self.models[1:])]
        setup = Setup(
            folder=self._folder(),
            only=() if len(ticked) == self.tasks.count() else tuple(glob.escape(task.name) for task, _ in ticked),
            models=tuple(ModelSpec(name) for name in dict.fromkeys(names) if name),
            workflows=workflows,
            repeats=self.repeats.read(read_count),
            parallel=self.parallel.read(read_count),
            max_nano_usd=self.budget.optional(read_nano_usd),
        )
        return partial(self._start, setup, self.name.text)

    def settle(self, problem: str) -> None:
        if not problem:
            self._started(self._id)
        super().settle(problem)

    def _start(self, setup: Setup, name: str) -> None:
        self._id = start_detached(self.hub.workbench, setup, name).id

    def _folder(self) -> str:
        return self.folder.text or str(bundled_tasks())

    def _ticked(self) -> list[tuple[Task, str]]:
        items = map(self.tasks.item, range(self.tasks.count()))
        return [
            found for found, item in zip(self._found, items, strict=False) if item.checkState() == Qt.CheckState.Checked
        ]

    def _add_model(self) -> None:
        choice = Choice(self._offered, "PROVIDER:NAME")
        choice.setCurrentIndex(-1)
        model = Field(f"Model {len(self.models) + 1}" if self.models else "Model", choice, label_width=_LABELS)
        model.edited.connect(self._add_up)
        self._model_rows.addWidget(model)
        if self.models:
            QWidget.setTabOrder(self.models[-1].editor, choice)
            model.setFocus()
            self.fit()
        self.models.append(model)

    def _add_up(self) -> None:
        models = {each.text for each in self.models if each.text}
        arms = len(models) * sum(box.isChecked() for box in self.workflows.values())
        tasks, text = sum(not why for _, why in self._ticked()), self.repeats.text
        repeats = int(text) if text.isdecimal() and len(text) < 7 else 0
        sizes = f"{count(tasks, 'task')} × {count(arms, 'configuration')} × {count(repeats, 'repeat')}"
        self.total.setText(f"{sizes} = {count(tasks * arms * repeats, 'trial')}")
        self.caution.say(SCRIPTED_NOTE if SCRIPTED_LIAR in models else "")
        self.fit()

    def _forget_tasks(self) -> None:
        self._reading.cancel()
        self.tasks.clear()
        self._typing.start()

    async def _read_tasks(self) -> None:
        try:
            tasks = await self.hub.call(partial(_survey, self.hub.workbench, self._folder()))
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

    async def _offer_models(self) -> None:
        with suppress(*MENDABLE):  # Start says what is wrong with the settings
            self._offered = [*await self.hub.call(lambda: offered_models(self.hub.workbench, {})), SCRIPTED_LIAR]
        for model in self.models:
            assert isinstance(model.editor, Choice)
            model.editor.offer(self._offered)
        if not self.models[0].text:
            self.models[0].write(self._offered[0])

    def _choose(self) -> None:
        dialog = QFileDialog(self, "Choose a folder of tasks", self.folder.text)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
        dialog.fileSelected.connect(self.folder.write)
        dialog.open()
