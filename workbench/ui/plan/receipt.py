"""The strip under the tree: the person's last edit, and whether the manager has seen it."""

from collections.abc import Callable

from workbench.client import Run
from workbench.client.describe import Tone
from workbench.core.events import PlanEdited
from workbench.core.plan_edits import describe_edit
from workbench.ui.panel import Panel
from workbench.ui.plan.choice import editable
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Prose


class Receipt(Panel):
    def __init__(self, undo: Callable[[], object]) -> None:
        super().__init__("Your last edit")
        self._last: tuple[str, int] | None = None  # its words, and the revision that it made
        self._read_at = 0  # how many corrections the person had made then
        self._reload = Reload(self, self._load)
        self.note, self.what = Prose("", font=ui_font(SMALL), most_lines=5), Elided("", "plain", SMALL)
        self.seen, self._glyph, self.undo = (
            Elided("", "quiet", SMALL),
            Glyph("clock", size=12),
            Button("Undo", undo, "link"),
        )
        self.undo.setFont(ui_font(SMALL))
        what, seen = row(self.what, self.undo, grow=self.what), row(self._glyph, self.seen, gap=4, grow=self.seen)
        self.dismiss = Button("Dismiss", lambda: self.say("", "quiet"), "link")
        self.dismiss.setFont(ui_font(SMALL))
        self._edit = boxed(column(what, seen, gap=1), "clear")
        self.setLayout(
            column(rule(), column(self.note, row(self.dismiss, None), self._edit, gap=2, margins=(14, 6, 10, 8)), gap=0)
        )
        self.hide()

    def say(self, text: str, tone: Tone) -> None:
        self.note.say(text, tone)
        self.dismiss.setVisible(bool(text) and tone == "bad")
        self.setVisible(bool(text or self._last))

    def clear(self) -> None:
        self._reload.cancel()
        self._last, self._read_at = None, 0
        self._edit.hide()
        self.say("", "quiet")

    def present(self, session: RunSession) -> None:
        state = session.state
        if state.steering != self._read_at:
            self._reload.request()
        self._edit.setVisible(self._last is not None)
        self.setVisible(bool(self._last or self.note.toPlainText()))
        if self._last:
            words, revision = self._last
            self.what.setText(words)
            if revision <= state.manager_saw:
                self._glyph.change("check", "good")
                self.seen.say("The manager has seen it", "good")
            else:
                self._glyph.change("clock", "attention")
                self.seen.say("Not seen by the manager" + ("" if state.ended else " yet"), "attention")
            self.undo.setVisible(editable(session) and bool(state.plan.undo))

    async def _load(self) -> None:
        if session := self.session:
            run, state = session.run, session.state
            try:
                last = await in_thread(lambda: _last_edit(run, state.seq))
            except MENDABLE as error:
                self.say(str(error), "bad")
                return
            self._last, self._read_at = last, state.steering
            self.refresh()


def _last_edit(run: Run, through: int) -> tuple[str, int] | None:
    """From the log, since a deleted node leaves no trace in the state."""
    before = through + 1
    while page := run.log.before(before, 50, kinds=[PlanEdited.kind]):
        for record in reversed(page):
            if record.author == "person" and isinstance(record.event, PlanEdited):
                return "; ".join(map(describe_edit, record.event.edits)), run.log.state(record.seq).plan.revision
        before = page[0].seq
    return None
