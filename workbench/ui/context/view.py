"""The request of the latest model call up to the cursor."""

import json

from workbench.client import Run
from workbench.client.history import past
from workbench.client.history.context import Sent, context_sent, wire_body
from workbench.core.events import ModelRequested
from workbench.core.state import State
from workbench.ui.ahead import AheadPanel
from workbench.ui.context.rows import INKS, PartRows
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.transcript.canvas.numbered import NoRows
from workbench.ui.transcript.navigator import Navigator
from workbench.ui.transcript.viewer import Viewer
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row, rule
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import SMALL, Elided


class _Parts(Navigator):
    margins = (12, 4)


class ContextPanel(AheadPanel[Sent | None]):
    def __init__(self) -> None:
        super().__init__("Context sent")
        self.sent: Sent | None = None
        self._awaiting_count = self._was_live = False
        self._loading = Reload(self, self._load)
        self.title, self.model, self._bar = Elided(bold=True), Elided("", "quiet", SMALL), Bar(6)
        self.parts, self.body = _Parts(NoRows()), Button("JSON body", self._open_body, "link")
        self.parts.setAccessibleName("Parts of the request")
        self.body.setToolTip("The request as the provider's API got it")
        steps = [self._stepper("Previous model call", False), self._stepper("Next model call", True)]
        top, under = row(self.title, *steps, gap=2, grow=self.title), row(self.model, self.body, grow=self.model)
        head = column(top, under, self._bar, gap=4, margins=(12, 6, 10, 8))
        self.setLayout(column(head, rule(), self.parts, gap=0, grow=self.parts))

    def clear(self) -> None:
        self._loading.cancel()
        self._show(None, "Loading…")

    def present(self, session: RunSession) -> None:
        if not self.isVisible():
            return
        self._ahead.read = self._read_ahead
        if sent := self._ahead.take(session):
            self._loading.cancel()
            self._awaiting_count = self._was_live = False
            self._show(sent, "")
        else:
            self._loading.request()

    def _read_ahead(self, run: Run, state: State) -> Sent | None:
        """Nothing, if the call is the one that is shown."""
        latest, shown = past.latest(run, ModelRequested, state.seq), self.sent
        return None if latest and shown and latest.seq == shown.seq else context_sent(run, state.seq)

    async def _load(self) -> None:
        if (session := self.session) is None:
            return
        run, seq, present = session.run, session.seq, session.present.state
        reading = any(opened for folds in self.parts.strip.folds.values() for opened in folds.values())
        if reading and session.live and self._was_live:  # the next call must not take an open part away
            return
        try:
            latest = past.latest(run, ModelRequested, seq)
            unanswered = isinstance(present.in_flight, ModelRequested) and present.seq == seq
            if latest and self.sent and (latest.seq, unanswered) == (self.sent.seq, self._awaiting_count):
                return
            sent = await in_thread(lambda: context_sent(run, seq))
        except MENDABLE as error:
            self._show(None, str(error))
            return
        self._awaiting_count, self._was_live = unanswered, session.live
        self._show(sent, "No model has been called yet. Each request will stand here, part by part.")

    def _show(self, sent: Sent | None, if_none: str) -> None:
        self.sent, self.parts.placeholder = sent, if_none
        self.parts.set_current(0)
        self.parts.show_rows(PartRows(sent, self._open_text) if sent else NoRows())
        self.title.setText(f"The {sent.intent.role}'s call at event {sent.seq:,}" if sent else "Context sent")
        self.model.setText(sent.model.label if sent else "")
        self.body.setVisible(sent is not None and sent.model.provider != "scripted" and not sent.imported)
        groups = sent.by_group() if sent else {}
        self._bar.fill([(tokens / max(1, sum(groups.values())), INKS[group][0]) for group, tokens in groups.items()])

    def _stepper(self, name: str, forward: bool) -> Button:
        button = Button("", lambda: self._step(forward), "flat", "later" if forward else "earlier")
        button.setAccessibleName(name)
        button.setToolTip(name)
        return button

    def _step(self, forward: bool) -> None:
        if session := self.session:
            log, kinds = session.run.log, [ModelRequested.kind]
            found = (
                log.after(session.target, 1, kinds=kinds) if forward else log.before(session.target + 1, 2, kinds=kinds)
            )
            if found:
                session.seek(found[0].seq)

    def _open_text(self, title: str, text: str, diff: bool) -> None:
        Viewer(title, lambda: text, self, diff=diff).show()

    def _open_body(self) -> None:
        if self.session and (sent := self.sent):
            run, title = self.session.run, f"JSON body of the call at event {sent.seq}"
            Viewer(title, lambda: json.dumps(wire_body(run, sent), indent=2, ensure_ascii=False), self).show()
