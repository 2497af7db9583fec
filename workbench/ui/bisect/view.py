"""Bisect: a command, the probes as they come in, and the call that broke it."""

import threading

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from workbench.client.history import bisecting
from workbench.client.history.bisecting import Bisection, Probe
from workbench.core.deciding import checks
from workbench.core.errors import BadInput
from workbench.core.events import Bisected
from workbench.core.results import Culprit
from workbench.core.text import count, one_line
from workbench.ui.bisect.probes import ProbeStrip
from workbench.ui.diff.view import DiffView
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.theme import mono_font, ui_font
from workbench.ui.transcript.viewer import Viewer
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice, Field
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.text import Prose

_HOW = "Give a command that should pass, and press Bisect. It is tried on throw-away views of the run's snapshots."


class BisectPanel(Panel):
    fork_wanted = Signal(object, int)  # the run, and the event
    _probed = Signal(object, object)  # from the thread that probes: what calls it off, and a Probe

    def __init__(self, hub: Hub) -> None:
        super().__init__("Bisect")
        self._hub, self._tasks, self._called_off = hub, Tasks(self), threading.Event()
        self.culprit: Culprit | None = None
        self.commands = Choice(placeholder="A command that should exit 0")
        self.commands.setFont(mono_font())
        self.start, self.cancel = Button("Bisect", self._start, "primary"), Button("Cancel", self._cancel)
        self.command = Field("Command", self.commands, self.start, self.cancel, label_width=0)
        if editor := self.commands.lineEdit():
            editor.returnPressed.connect(self._start)
        self.probes, self.status, self.diff = ProbeStrip(), Prose(most_lines=4), DiffView()
        self.finding = Prose(font=ui_font(bold=True), most_lines=3)
        self.fork = Button("Fork from just before it…", self._fork, "primary", "branch")
        words = column(self.finding, row(self.fork, Button("Show the call", self._show_call), None))
        self._found = boxed(column(beside(Glyph("stale", "bad"), words), margins=(12, 10, 12, 10)), "callout")
        self._found.setProperty("wash", "bad")
        top = column(self.command, self.probes, self.status, self._found, gap=6, margins=(12, 10, 12, 0))
        self._blank, self._below = Blank("search", "Find the call that broke it", _HOW, snug=True), QStackedWidget()
        for page in (self._blank, self.diff):
            self._below.addWidget(page)
        self.setLayout(column(top, self._below, gap=0, grow=self._below))
        self._probed.connect(self._note)
        self.probes.chosen.connect(self._show_probe)

    def begin(self, check: str = "") -> None:
        """Offers the run's own checks; first those that it has seen break."""
        if session := self.session:
            state = session.present.state
            events = session.run.log.before(state.seq + 1, 20, kinds=[Bisected.kind])
            broke = [record.event.check for record in reversed(events) if isinstance(record.event, Bisected)]
            offered = [each for each in dict.fromkeys((*broke, *checks.required(state))) if "\n" not in each]
            self.commands.offer(offered)
            self.commands.setEditText(check or self.command.text or next(iter(offered), ""))
            self.commands.setFocus()

    def clear(self) -> None:
        self._cancel()
        self._reset("")
        self._below.setCurrentWidget(self._blank)
        self.commands.clear()
        self.probes.hide()

    def present(self, session: RunSession) -> None:
        """A search covers the whole run, wherever the cursor is."""

    def _reset(self, status: str) -> None:
        self.culprit = None
        self.status.say(status, "quiet")
        self._found.hide()
        self.diff.show_message("")

    def _start(self) -> None:
        if not self.command.text:
            self.command.complain("Write a command, such as the one that runs the tests.")
        elif self.session and not self.start.isHidden():
            self._called_off = threading.Event()
            self._reset("Trying the first snapshot…")
            self.probes.begin()
            self._below.setCurrentWidget(self.diff)
            self._working(True)
            self._tasks.replace(self._search(self.session, self.command.text, self._called_off))

    def _cancel(self) -> None:
        self._called_off.set()
        self._tasks.cancel()
        self._working(False)
        self.status.say("Called off. The probe under way runs to its end, in its own view.", "quiet")

    def _working(self, working: bool) -> None:
        self.start.setVisible(not working)
        self.cancel.setVisible(working)

    async def _search(self, session: RunSession, check: str, called_off: threading.Event) -> None:
        def tell(probe: Probe) -> None:
            if called_off.is_set():
                raise BadInput("The bisection was called off.")
            self._probed.emit(called_off, probe)

        try:
            found = await self._hub.call(lambda: bisecting.bisect(session.run, check, on_probe=tell))
            self._conclude(session, found)
        except MENDABLE as error:
            self.status.say(str(error), "bad")
        except BaseException:
            called_off.set()
            raise
        self._working(False)

    def _note(self, called_off: threading.Event, probe: Probe) -> None:
        if not called_off.is_set():
            self.probes.add(probe)
            said = "passes" if probe.result.passed else "fails"
            self.status.say(f"Probe {len(self.probes.probes)}: after event {probe.seq} it {said}. Searching on…")

    def _conclude(self, session: RunSession, found: Bisection) -> None:
        self._called_off.set()  # no late word of a probe may cover the result
        self.probes.finish(found)
        self.culprit = found.culprit
        if not found.culprit:
            self.status.say(found.in_words(), "plain")
            return
        tried = f"It tried {len(found.probes)} of {count(found.snapshots, 'snapshot')}."
        self.status.say(f"{tried} Click a probe for its output.", "quiet")
        self.finding.say(_finding(found.culprit))
        self._found.show()
        self.diff.show_diff(session.run.diff(found.culprit.before, found.culprit.after))
        if self.isVisible():  # or the person is reading something else by now
            session.seek(found.culprit.seq)

    def _show_probe(self, probe: Probe) -> None:
        Viewer(f"The probe after event {probe.seq}", lambda: probe.result.output or "It printed nothing.", self).show()

    def _show_call(self) -> None:
        if self.session and self.culprit:
            self.session.seek(self.culprit.seq)
            self.session.reveal.emit(self.culprit.seq)

    def _fork(self) -> None:
        if self.session and self.culprit:
            self.fork_wanted.emit(self.session.run, self.culprit.seq - 1)


def _finding(culprit: Culprit) -> str:
    what = f"{culprit.tool} {one_line(culprit.subject, 120)}" if culprit.tool else "a change that no call made"
    return f"It first fails after {what}, in round {culprit.round}."
