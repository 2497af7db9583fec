"""Asks for a file or a folder, imports it, and says what it lacks."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.client.exchanging.importing import Imported, import_run, located
from workbench.core.text import count
from workbench.evaluate.harbor.jobs import import_job, is_job
from workbench.store.input_files import typed_path
from workbench.ui.exchange.working import WorkingDialog
from workbench.ui.hub import Hub
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_file, choose_folder
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.form import Call
from workbench.ui.widgets.text import Prose

_ABOUT = (
    "A .workbench bundle, an ATIF trajectory, a transcript of Claude Code or Codex, "
    "a LongHorizon-Harness run or a Harbor job. Importing runs nothing."
)
_FILES = "Runs (*.workbench *.json *.jsonl);;All files (*)"


class ImportDialog(WorkingDialog):
    job_imported = Signal(str)  # the experiment's id

    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(hub, parent, "Import a run", "Import")
        self._made: list[Imported | str] = []
        file = Button("File…", lambda: choose_file(self, "Import", self.take, self.path.text, _FILES))
        folder = Button("Folder…", lambda: choose_folder(self, "Import", self.take, self.path.text))
        hint = "You can also drop it on the window."
        self.path: Field = Field("File or folder", line("A file or a folder"), file, folder, hint=hint, label_width=0)
        self.lay_out(Prose(_ABOUT, "quiet"), self.path)
        self.path.setFocus()

    def take(self, path: str) -> None:
        self.path.write(path)
        self.submit()

    def prepare(self) -> Call:
        if not (given := self.path.text):
            raise self.path.refuse("Choose a file or a folder.")
        workbench, made, progress = self.hub.workbench, self._made, self.progress.note

        def bring() -> None:
            path = located(given)
            made.append(
                import_job(workbench, path, progress).id if is_job(path) else import_run(workbench.link, path, progress)
            )

        return bring

    def settle(self, problem: str) -> None:
        if problem:
            self.problem.say(problem)
        elif isinstance(made := self._made[-1], str):
            self.accept()
            self.job_imported.emit(made)
        else:
            self.hub.open(made.run_id)
            self._report(made)

    def _report(self, made: Imported) -> None:
        if not made.notes and not made.warnings:
            self.accept()
            return
        warned = f", with {count(len(made.warnings), 'warning')}" if made.warnings else ""
        self.caution.say("\n".join(made.warnings))
        self.conclude(f"{typed_path(self.path.text).name} is open as run {made.run_id}{warned}.", made.notes)
