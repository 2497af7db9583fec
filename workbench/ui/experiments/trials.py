"""The grid of trials, and what the verifier said of the chosen one."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.core.text import printable
from workbench.evaluate.experiments.model import Experiment, Trial
from workbench.evaluate.experiments.store import verifier_folder
from workbench.ui.experiments.grid import Grid
from workbench.ui.experiments.words import FALSE_COMPLETION, TRIALS, trial_look, trial_story, trial_usage
from workbench.ui.hub import Hub
from workbench.ui.tasks import Tasks, in_thread
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.fields import lines
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose

_LONGEST_OUTPUT = 40_000  # bytes, from the end, where a verifier gives its result
_HINT = "Choose a cell to read its verifier's output. Enter or a double click opens its run."


class TrialsTab(QWidget):
    def __init__(self, hub: Hub, open_run: Callable[[str], None]) -> None:
        super().__init__()
        self._hub, self._open_run, self._tasks = hub, open_run, Tasks(self)
        self._shown: tuple[str, int, Trial, str] | None = None
        self.grid = Grid()
        self._glyph, self.title, self._usage = Glyph("open"), Elided(bold=True), Label("", "quiet", SMALL)
        self.story, self.open = Prose("", most_lines=3), Button("Open the run", self._open)
        self.output = lines("", 3, mono=True)
        self.output.setReadOnly(True)
        self.output.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.output.setMaximumHeight(2**20)
        self.output.setAccessibleName("The verifier's output")
        head = row(self._glyph, self.title, self._usage, self.open, grow=self.title)
        detail = boxed(column(head, self.story, self.output, gap=6, margins=(16, 10, 16, 12), grow=self.output))
        looks = dict.fromkeys((TRIALS["passed"], FALSE_COMPLETION, *TRIALS.values()))
        key = [row(Glyph(look.icon, look.tone, 14), Label(look.word, "quiet", SMALL), gap=4) for look in looks]
        top = boxed(column(self.grid, row(*key, None, gap=14), margins=(16, 12, 16, 10), grow=self.grid))
        self.setLayout(column(split(Qt.Orientation.Vertical, top, detail, sizes=[330, 190], grow=top)))
        self.grid.selectionModel().selectionChanged.connect(self._describe)
        self.grid.opened.connect(self._open)

    def present(self, experiment: Experiment) -> None:
        self.grid.cells.present(experiment)
        self._describe()

    def _describe(self) -> None:
        experiment, place = self.grid.cells.experiment, self.grid.cells.place(self.grid.currentIndex())
        if experiment is None or place is None:
            self._forget()
            return
        trial = experiment.trials[place]
        if self._shown == (shown := (experiment.id, place, trial, experiment.status)):
            return
        self._shown, look = shown, trial_look(trial, live=experiment.status == "running")
        self._glyph.change(look.icon, look.tone)
        self.title.setText(f"{look.word}: {trial.task} · {trial.workflow} · {trial.model} · repeat {trial.repeat}")
        self._usage.setText(trial_usage(trial))
        self.story.say(trial_story(trial))
        self.open.setEnabled(trial.run is not None)
        self.output.clear()
        self.output.setPlaceholderText("")
        self._tasks.replace(self._read(verifier_folder(self._hub.workbench.home, experiment.id, place), trial))

    def _forget(self) -> None:
        """The pane stays, or the grid would move between the clicks of a double click."""
        self._shown = None
        self._tasks.cancel()
        self._glyph.change("open", "quiet")
        self.title.setText("No trial is chosen")
        self._usage.setText("")
        self.story.say(_HINT)
        self.open.setEnabled(False)
        self.output.clear()
        self.output.setPlaceholderText("")

    async def _read(self, folder: Path, trial: Trial) -> None:
        self.output.setPlainText(await in_thread(lambda: _tail(folder / "test-stdout.txt")))
        self.output.setPlaceholderText("The verifier left no output." if trial.over else "The verifier has yet to run.")

    def _open(self) -> None:
        self._describe()
        if self._shown and (run := self._shown[2].run):
            self._open_run(run)


def _tail(path: Path) -> str:
    """A verifier wrote this folder, so only a plain file is read."""
    try:
        if path.is_symlink() or not path.is_file():
            return ""
        with path.open("rb") as file:
            cut = file.seek(max(0, os.fstat(file.fileno()).st_size - _LONGEST_OUTPUT))
            text = printable(file.read(_LONGEST_OUTPUT).decode(errors="replace"))
    except OSError as error:
        return f"The verifier's output cannot be read: {error.strerror}."
    return f"[… {cut:,} bytes left out …]\n{text}" if cut else text
