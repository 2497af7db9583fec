"""Rewind, apply and undo. Each shows its diff and its conflicts first, and acts only on the button."""

from collections.abc import Callable
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.forks import transfers
from workbench.client.forks.transfers import Kind, Transfer
from workbench.core.text import count
from workbench.ui.diff.view import DiffView
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.fields import tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import Elided, Prose, tip

_KEPT = "Your own changes stay, and you can undo this."
_WORDS: dict[Kind, tuple[str, str, str]] = {
    "rewind": (
        "Rewind the folder to event {at}",
        "Rewind",
        f"The agent's later changes are taken back, and a new, paused run goes on from there. {_KEPT}",
    ),
    "apply": (
        "Apply to the original folder",
        "Apply",
        f"The original folder gets this run's work, in place of what its parent did after they parted. {_KEPT}",
    ),
    "undo": (
        "Undo the last rewind or apply",
        "Undo",
        "The folder goes back to what it held before. What you have changed since stays.",
    ),
}


class TransferDialog(FormDialog):
    def __init__(
        self, hub: Hub, run: Run, kind: Kind, at: int, done: Callable[[Transfer], None], parent: QWidget
    ) -> None:
        title, verb, effect = _WORDS[kind]
        super().__init__(hub, parent, title.format(at=at), verb, "danger")
        self._run, self._kind, self._at, self._done = run, kind, at, done
        self._results: list[Transfer] = []
        self.headline, self.diff, self.notes = Elided(bold=True), DiffView(), Prose("", "quiet", most_lines=4)
        self.git = tick("In .git too", "Commits and branches are carried as well as the files.")
        self.git.toggled.connect(self._preview)
        shown = boxed(column(self.diff, margins=(1, 3, 1, 3)), "card")
        top = row(self.headline, self.git, grow=self.headline)
        self.arrange(Prose(effect, "quiet"), top, shown, self.notes, grow=shown)
        self.git.setVisible(kind != "undo")
        self.resize(760, min(580, parent.window().height() - 60))
        self._tasks = Tasks(self)
        self._preview()

    def prepare(self) -> Call:
        carry, results = self._carrier(preview=False), self._results
        return lambda: results.append(carry())

    def _answered(self, problem: str) -> None:
        super()._answered(problem)
        if not problem:  # even if the dialog was closed meanwhile
            self._done(self._results[-1])

    def _carrier(self, *, preview: bool) -> Callable[[], Transfer]:
        run, at, git = self._run, self._at, self.git.isChecked()
        if self._kind == "rewind":
            return lambda: transfers.rewind(run, at, git=git, preview=preview)
        if self._kind == "apply":
            return lambda: transfers.apply(run, git=git, preview=preview)
        return lambda: transfers.undo(run, preview=preview)

    def _preview(self) -> None:
        self.confirm.setEnabled(False)
        self.diff.show_message("Comparing…")
        self._tasks.replace(self._load())

    async def _load(self) -> None:
        try:
            found = await self.hub.call(self._carrier(preview=True))
        except MENDABLE as error:
            self.diff.show_message(str(error))
            return
        self.headline.setText(f"{count(len(found.changes), 'file')} would change in {PurePath(found.folder).name}")
        self.headline.setToolTip(tip(found.folder))
        self.diff.show_diff(found.diff)
        self.caution.say(conflict_words(found))
        self.notes.say("\n".join(found.notes))
        self.confirm.setEnabled(bool(found.changes) or self._kind == "rewind")


def conflict_words(transfer: Transfer) -> str:
    if not transfer.conflicts:
        return ""
    left = "which is left as it is" if len(transfer.conflicts) == 1 else "which are left as they are"
    return "\n".join([f"{count(len(transfer.conflicts), 'conflict')}, {left}:", *transfer.conflicts])
