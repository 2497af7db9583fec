"""Says what a rollback of one round would reverse, and asks for it."""

from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.client import Run
from workbench.core.errors import WorkbenchError
from workbench.core.events import ToolFinished
from workbench.core.text import count, visible
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.text import Prose, code

_LISTED = 150
_KEPT = (
    "What you or later rounds changed is kept. A file where that clashes stays as it is, and is listed as a conflict. "
    "Nothing outside the folder is undone."
)
# By whether the file was there before the round, and after it.
_VERBS = {(False, True): "remove ", (True, False): "restore", (True, True): "revert "}


@dataclass(frozen=True)
class Reversal:
    files: list[str]
    git: bool  # the round changed a repository's own files


def reversal(run: Run, number: int, verdict_seq: int) -> Reversal:
    """From the round's calls, as the engine's rollback is. It blocks."""
    there: dict[str, tuple[bool, bool]] = {}
    before = verdict_seq
    while (page := run.log.before(before, 100, kinds=[ToolFinished.kind])) and page[-1].round >= number:
        for event in (record.event for record in reversed(page) if record.round == number):
            assert isinstance(event, ToolFinished)
            listed = event.changed == len(event.changes)
            for change in event.changes if listed else run.changes(event.before, event.tree):
                afterwards = there[change.path][1] if change.path in there else change.change != "deleted"
                there[change.path] = (change.change != "added", afterwards)
        before = page[0].seq
    ours = {path: ends for path, ends in there.items() if ".git" not in path.split("/")}
    files = [f"{_VERBS[ends]}  {visible(path)}" for path, ends in sorted(ours.items()) if any(ends)]
    return Reversal(files, len(ours) < len(there))


class RollbackDialog(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession, number: int, verdict_seq: int) -> None:
        super().__init__(hub, parent, f"Roll back round {number}", "Roll back", "danger")
        self._session, self._number = session, number
        self._lead, self.files = Prose("Looking at what the round changed…"), code("", 10)
        self.git = QCheckBox("Also restore .git, which undoes the round's commits")
        self.git.hide()
        self.confirm.setEnabled(False)
        self.caution.say(self._interruption())
        self.follow(session.changed, self._interruption)
        self.arrange(self._lead, self.files, Prose(_KEPT, "quiet"), self.git, width=520)
        self._tasks = Tasks(self)
        self._tasks.spawn(self._look(verdict_seq))

    def prepare(self) -> Call:
        run, git = self._session.run, self.git.isChecked()

        def roll_back() -> None:
            if (done := run.roll_back(self._number, git=git)).tree is None:
                raise WorkbenchError(done.conflicts[0])

        return roll_back

    def _interruption(self) -> str:
        state = self._session.state
        if state.closing:
            return "It interrupts the closing audit in progress."
        if state.work and state.stage in ("execute", "audit"):
            return f"It interrupts the contract in progress, for {state.work.contract.node}."
        return ""

    async def _look(self, verdict_seq: int) -> None:
        try:
            found = await in_thread(lambda: reversal(self._session.run, self._number, verdict_seq))
        except MENDABLE as error:
            self._lead.say(str(error), "bad")
            return
        files, more = found.files[:_LISTED], len(found.files) - _LISTED
        reverses = f"This reverses what the agent did to {count(len(found.files), 'file')} in that round:"
        self._lead.say(reverses if files else "The agent changed no file of the project in that round.")
        self.files.say("\n".join([*files, *([f"and {more:,} more"] if more > 0 else [])]))
        self.git.setVisible(found.git)
        self.confirm.setEnabled(bool(files or found.git))
        self.fit()
