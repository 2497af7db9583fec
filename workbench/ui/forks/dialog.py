"""Asks where the fork goes and what it does differently, and says what it cannot undo."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.client import ModelSpec, Run
from workbench.client.exchanging.adopting import is_foreign
from workbench.client.forks.forking import Fork, ForkSpec
from workbench.client.history import past
from workbench.client.starting.copying import new_folder
from workbench.core import events as e
from workbench.core.plan_edits import AddNode
from workbench.store.input_files import typed_path
from workbench.ui.forks.changes import ForkChanges
from workbench.ui.hub import Hub
from workbench.ui.new_run.lookup import offered_models
from workbench.ui.new_run.roles import read_model
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.containers import Fitted, Fold
from workbench.ui.widgets.fields import Field, WrongField, line, tick
from workbench.ui.widgets.form import Call
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.progress import CopyProgress, ProgressDialog
from workbench.ui.widgets.text import Prose

_EFFECT = "A new, paused run gets the state and the files of that moment. This run is not touched."


class ForkDialog(ProgressDialog):
    def __init__(self, hub: Hub, run: Run, at: int, parent: QWidget) -> None:
        super().__init__(hub, parent, "Fork this run", "Fork", CopyProgress())
        self._run, self._at, self._config = run, at, run.state().config
        self._made: list[str] = []
        self._tasks = Tasks(self)
        record = past.record(run, at)
        before = isinstance(record.event, e.ToolStarted)
        where = f"{'Just before' if before else 'After'} event {at + before}, in round {record.round}"
        self._bundled = run.state().imported is not None
        self._place = line("A new folder")
        self.trust = tick("This bundle is my own: keep what its settings allow")
        self.trust.hide()
        self.trust.toggled.connect(lambda: self._tasks.replace(self._look_ahead()))
        self.folder = Field("Folder", self._place, label_width=ForkChanges.LABELS)
        self.changes = ForkChanges(record.event.text if isinstance(record.event, e.ToolFinished) else None)
        self.fold = Fold("Do something differently", lambda: Fitted(boxed(column(self.changes)), 300))
        self.fold.set_open(False)
        self.fold.header.clicked.connect(self.refit)
        moment = Prose(f"{where}: {past.title(record)}", most_lines=2)
        form = (self.folder, self.trust, self.fold)
        self.arrange(moment, Prose(_EFFECT, "quiet"), *form, None, self.progress, width=580)
        self._tasks.spawn(self._look_ahead())

    def prepare(self) -> Call:
        folder = self.folder.optional(self._free_folder)
        try:
            spec = self._spec(folder)
        except WrongField:
            self.fold.set_open(True)
            raise
        run, made, progress = self._run, self._made, self.progress.note

        def fork() -> None:
            new = run.fork(spec, progress)
            made.append(new.id)
            new.close()

        return fork

    def settle(self, problem: str) -> None:
        if not problem:
            self.hub.open(self._made[-1])
        super().settle(problem)

    def _free_folder(self, text: str) -> Path:
        """A bare name is beside the original, since a window has no folder of its own."""
        near = Path("~") if self._bundled else Path(self._config.project).parent
        beside = near / typed_path(text)
        return new_folder(self._config, beside, self.hub.workbench.home, "fork")

    def _spec(self, folder: Path | None) -> ForkSpec:
        changes = self.changes
        model, role = ModelSpec(changes.model.optional(read_model)), changes.model_role
        return ForkSpec(
            at=self._at,
            into=folder,
            model=ModelSpec() if role else model,
            roles={role: model} if role else {},
            prompts={changes.prompt_role: changes.prompt.text} if changes.prompt.text else {},
            guidance=[changes.guidance.text] if changes.guidance.text else [],
            plan_edits=[AddNode(title=changes.node.text)] if changes.node.text else [],
            result=changes.new_result(),
            rebuildable=changes.rebuildable.isChecked(),
            trust=self.trust.isChecked(),
        )

    async def _look_ahead(self) -> None:
        hub, run, spec = self.hub, self._run, ForkSpec(at=self._at, trust=self.trust.isChecked())
        try:
            self.problem.say("")
            self.trust.setVisible(await hub.call(lambda: is_foreign(run, self._at)))
            fork = await hub.call(lambda: Fork(run, spec))
            self.caution.say("\n".join([*fork.powers(), *await hub.call(fork.cannot_undo)]))
            where = "in your home folder" if self._bundled else "beside the original"
            self._place.setPlaceholderText(f"{Path(fork.config.workspace).name}, {where}")
            self.fit()
            self.changes.names.offer(await hub.call(lambda: offered_models(hub.workbench, hub.preferences.models)))
        except MENDABLE as error:
            self.problem.say(str(error))
            self.fit()
