"""The experiments of a home: a window of its own, which blocks nothing."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from workbench.core.text import one_line
from workbench.evaluate.experiments.control import start_detached
from workbench.evaluate.experiments.model import Experiment
from workbench.ui.exchange.importing import ImportDialog
from workbench.ui.experiments.form import NewExperiment, scripted_example
from workbench.ui.experiments.page import ExperimentPage
from workbench.ui.experiments.shelf import Entry, Shelf
from workbench.ui.experiments.words import experiment_look
from workbench.ui.hub import Hub
from workbench.ui.tasks import Reload, in_thread
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.rows import ROW, Row, dress
from workbench.ui.widgets.text import Label, Prose, caption, tip
from workbench.ui.widgets.windows import bring_forward

_ABOUT = (
    "An experiment runs a folder of tasks in Harbor's format over workflows, models and repeats. It shows how often "
    "each passes, how often it says done when it is not, and what that costs."
)
_EXAMPLE = (
    "The scripted example needs no key and costs nothing. A script that sometimes lies does the bundled tasks, with "
    "and without the audit."
)


class Experiments(QDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Experiments")
        self._hub, self._main, self._shelf = hub, parent, Shelf(hub.workbench.home)
        self._entries: list[Entry] = []
        self._wanted: str | None = None  # until it is listed
        self._loading = Reload(self, self._load)
        self.list = QListWidget()
        dress(self.list, "Experiments")
        self.list.currentRowChanged.connect(self._show_chosen)
        self.problem, self._unreadable = Prose("", "bad", most_lines=8), Prose("", "bad", most_lines=5)
        self.new, self.example = (
            Button("New experiment…", self.ask_new),
            Button("Run the scripted example", self._try, "link"),
        )
        bring = Button("Import a Harbor job…", self._import)
        self.example.setToolTip(tip(_EXAMPLE))
        foot = column(
            self._unreadable,
            self.problem,
            self.new,
            bring,
            row(None, self.example, None),
            gap=6,
            margins=(12, 8, 12, 10),
        )
        side = boxed(
            column(row(caption("Experiments"), margins=(14, 14, 14, 7)), self.list, foot, gap=0, grow=self.list)
        )
        self.page, self._first_example = (
            ExperimentPage(hub, self._jump),
            Button("Run the scripted example", self._try, "primary"),
        )
        self.page.acted.connect(self._loading.request)
        self.empty = self._welcome()
        for part in (self.page, self.empty):
            part.hide()
        main = boxed(column(self.page, self.empty, gap=0), "surface")
        self.setLayout(column(split(Qt.Orientation.Horizontal, side, main, sizes=[220, 980], grow=main)))
        self.resize(min(1220, max(900, parent.width() - 40)), min(780, max(560, parent.height() - 40)))
        QShortcut(QKeySequence.StandardKey.New, self, self.ask_new)
        QShortcut(QKeySequence.StandardKey.Close, self, self.hide)
        QShortcut(
            QKeySequence.StandardKey.Delete, self.list, self.page.ask_delete, context=Qt.ShortcutContext.WidgetShortcut
        )
        self._ticker = QTimer(self, interval=1000)
        self._ticker.timeout.connect(self._loading.request)

    def show_experiment(self, experiment_id: str) -> None:
        self._wanted = experiment_id
        bring_forward(self)
        self._loading.request()

    def ask_new(self) -> None:
        NewExperiment(self._hub, self, self.show_experiment).open()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Or some desktops would keep it above the run that a cell opens.
        self.windowHandle().setTransientParent(None)  # type: ignore[arg-type]
        self._ticker.start()
        self._loading.request()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._ticker.stop()

    def _welcome(self) -> QWidget:
        buttons = row(self._first_example, Button("New experiment…", self.ask_new), None)
        heading = Label("Measure what the audit is worth", scale=TITLE, bold=True)
        text = boxed(column(heading, Prose(_ABOUT), Prose(_EXAMPLE, "quiet"), buttons, gap=12))
        text.setFixedWidth(480)
        return boxed(column(None, row(None, text, None), None))

    def _import(self) -> None:
        dialog = ImportDialog(self._hub, self)
        dialog.job_imported.connect(self.show_experiment)
        dialog.open()

    def _try(self) -> None:
        started: list[Experiment] = []

        def done(problem: str) -> None:
            self.problem.say(problem)
            for button in (self.example, self._first_example):
                button.setEnabled(True)
            if started:
                self.show_experiment(started[0].id)

        for button in (self.example, self._first_example):
            button.setEnabled(False)
        self._hub.attempt(
            lambda: started.append(start_detached(self._hub.workbench, scripted_example(), "Scripted example")), done
        )

    async def _load(self) -> None:
        entries, problems = await in_thread(self._shelf.read)
        self._unreadable.say("\n".join(problems))
        chosen = self._entries[self.list.currentRow()].experiment.id if self.list.currentRow() >= 0 else None
        ids = [entry.experiment.id for entry in entries]
        if self._wanted in ids:
            chosen, self._wanted = self._wanted, None
        self.list.blockSignals(True)
        if len(entries) != len(self._entries):
            self.list.clear()
            self.list.addItems([""] * len(entries))
            self._entries = []
        for place, entry in enumerate(entries):
            if place >= len(self._entries) or entry is not self._entries[place]:
                _describe(self.list.item(place), entry.experiment)
        self._entries = entries
        self.list.setCurrentRow(ids.index(chosen) if chosen in ids else 0)
        self.list.blockSignals(False)
        self._show_chosen()

    def _show_chosen(self) -> None:
        if self._entries:
            self.page.present(self._entries[max(0, self.list.currentRow())])
        self.page.setVisible(bool(self._entries))
        self.empty.setVisible(not self._entries)
        self.example.setVisible(bool(self._entries))  # the empty page has its own

    def _jump(self, run_id: str) -> None:
        self._hub.open(run_id)
        bring_forward(self._main)


def _describe(item: QListWidgetItem, experiment: Experiment) -> None:
    details = ["scripted"] * experiment.scripted + [f"{experiment.done:,} of {len(experiment.trials):,}"]
    described = Row(one_line(experiment.name, 200), experiment_look(experiment), " · ".join(details))
    item.setText(described.title)
    item.setData(ROW, described)
    item.setData(Qt.ItemDataRole.AccessibleTextRole, described.spoken)
    item.setToolTip(tip(f"{experiment.name}\n{experiment.source}"))
