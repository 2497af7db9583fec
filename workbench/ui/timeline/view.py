"""The timeline with its controls."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolTip

from workbench.client.history import past
from workbench.core.errors import BadInput
from workbench.core.money import format_usd
from workbench.core.text import one_line
from workbench.store.log import index as log_index
from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.panel import PresentPanel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload
from workbench.ui.timeline.playback import SPEEDS, Playback
from workbench.ui.timeline.survey import Marker, Survey, survey
from workbench.ui.timeline.track import Track
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice, line
from workbench.ui.widgets.layout import boxed, column, restyle, row, rule
from workbench.ui.widgets.text import SMALL, Elided, Label, tip

_REST_SECONDS = 0.05  # between two surveys of a busy run


class Timeline(PresentPanel):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Timeline")
        self._hub, self._book = hub, actions
        self._surveyed: tuple[int, ...] = ()
        self._rested_at = 0.0
        self._surveying = Reload(self, self._survey)
        self.track, self.playback = Track(self._describe), Playback(self)
        self.number, self.total = line(width=80), Label("", "quiet", SMALL)
        self.what, self.speed = Elided(scale=SMALL), Choice(f"{speed} a second" for speed in SPEEDS)
        self.fold, self.play = self._button("timeline", "chevron-down"), self._button("playback", "play")
        self.fold.setText("Timeline")
        self._lay_out()
        self.number.returnPressed.connect(self._go_to_number)
        self.number.textEdited.connect(lambda: restyle(self.number, "wrong", False))
        self.speed.currentIndexChanged.connect(lambda place: self.playback.set_speed(SPEEDS[place]))
        self.speed.setCurrentIndex(1)
        self.playback.toggled.connect(self._show_playing)
        self.track.valueChanged.connect(self._seek)
        self.track.rescaled.connect(self._rescaled)
        self.track.asked.connect(lambda name: actions[name].trigger())
        hub.runs_changed.connect(self._mark_forks)
        self._bind()
        self._unfold(hub.preferences.timeline)

    def clear(self) -> None:
        self.playback.stop()
        self._surveying.cancel()
        self._surveyed, self.track.drawing.survey, self.track.scale.window = (), Survey(), None
        self.setVisible(self.session is not None)
        self._mark_forks()

    def present(self, session: RunSession) -> None:
        total = session.present.state.seq
        self.track.place(session.target, total, live=session.live)
        self.total.setText(f"of {total:,}")
        if not (self.number.hasFocus() and self.number.isModified()):
            self.number.setText(f"{session.seq:,}")
            restyle(self.number, "wrong", False)
        with suppress(*MENDABLE):  # the session reports a log that cannot be read
            self.what.setText(past.title(past.record(session.run, session.seq)))

    def _lay_out(self) -> None:
        self.number.setAccessibleName("Event number")
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.speed.setAccessibleName("Playback speed, in events")
        self.speed.setToolTip("Playback speed, in events")
        self.speed.setMinimumWidth(112)
        for field in (self.number, self.speed):
            field.setFixedHeight(self.fontMetrics().height() + 10)
        back, on = (
            [self._button(n, n.replace("_", "-")) for n in (way, f"{way}_round")] for way in ("earlier", "later")
        )
        self._zooms = boxed(row(*(self._button(f"zoom_{n}", f"zoom-{n}") for n in ("out", "in", "fit")), gap=2))
        where = row(Label("Event", "quiet", SMALL), self.number, self.total, gap=6)
        parts = (self.fold, row(*back[::-1], self.play, *on, gap=2), self.speed, where, self.what, self._zooms)
        controls = row(*parts, gap=14, margins=(6, 3, 10, 3), grow=self.what)
        self.setLayout(column(rule(), controls, self.track, gap=0))

    def _button(self, name: str, glyph: str) -> Button:
        action = self._book[name]
        button = Button("", action.trigger, "flat", glyph)
        button.setAccessibleName(action.text())
        button.setToolTip(action.toolTip())
        button.setMinimumSize(26, 24)
        action.enabledChanged.connect(button.setEnabled)
        return button

    def _bind(self) -> None:
        self._book.bind(
            {
                "earlier": partial(self._step, forward=False),
                "later": partial(self._step, forward=True),
                "earlier_round": partial(self._to_round, forward=False),
                "later_round": partial(self._to_round, forward=True),
                "to_start": partial(self._seek, 1),
                "to_live": lambda: self.session.return_to_live() if self.session else None,
                "to_event": self._ask_number,
                "playback": self._toggle_playback,
                "timeline": lambda: self._unfold(self.track.isHidden()),
                "zoom_in": partial(self.track.zoom, 2),
                "zoom_out": partial(self.track.zoom, 0.5),
                "zoom_fit": self.track.fit,
            }
        )

    def _seek(self, seq: int) -> None:
        if self.session:
            self.session.seek(seq)

    def _step(self, *, forward: bool) -> None:
        if self.session:
            self.session.step(forward=forward)

    def _to_round(self, *, forward: bool) -> None:
        if session := self.session:
            start = log_index.next_mark(session.run.log, "round", session.target, forward=forward)
            session.seek(start or (session.present.state.seq if forward else 1))

    def _ask_number(self) -> None:
        self.number.setFocus()
        self.number.selectAll()

    def _go_to_number(self) -> None:
        assert self.session
        try:
            self.session.seek(past.parse_seq(self.session.run, self.number.text().lstrip("# ")))
            self.number.setModified(False)
        except BadInput as error:
            restyle(self.number, "wrong", True)
            QToolTip.showText(self.number.mapToGlobal(self.number.rect().bottomLeft()), tip(str(error)), self.number)

    def _toggle_playback(self) -> None:
        if self.session and not self.playback.playing:
            self.playback.start(self.session)
        else:
            self.playback.stop()

    def _show_playing(self, playing: bool) -> None:
        self._book["playback"].setChecked(playing)
        self.play.set_glyph("pause" if playing else "play")

    def _unfold(self, shown: bool) -> None:
        self._hub.preferences.timeline = shown
        self._book["timeline"].setChecked(shown)
        self.fold.set_glyph("chevron-down" if shown else "chevron-right")
        self.track.setVisible(shown)
        self._zooms.setVisible(shown)
        self._rescaled()

    def _mark_forks(self) -> None:
        forks = [run for run in self._hub.roster.forks if self.session and run.parent == self.session.run.id]
        notes = ((run.forked_at or 1, f"Forked here into run {run.id}: {one_line(run.title, 60)}") for run in forks)
        self.track.drawing.forks = [Marker(seq, "fork", note) for seq, note in notes]
        self.track.update()

    def _rescaled(self) -> None:
        if self.session and not self.track.isHidden():
            self._surveying.request()

    async def _survey(self) -> None:
        if self._wanted() == self._surveyed:
            return
        await asyncio.sleep(self._rested_at - time.monotonic())
        if self.session:
            wanted = self._wanted()
            with suppress(*MENDABLE):
                self.track.drawing.survey = await asyncio.to_thread(survey, self.session.run.log, *wanted)
                self._surveyed = wanted
                self.track.update()
            self._rested_at = time.monotonic() + _REST_SECONDS

    def _wanted(self) -> tuple[int, int, int, int]:
        scale = self.track.scale
        return int(scale.first), scale.last, scale.step, scale.total

    def _describe(self, seq: int) -> str:
        if self.session is None:
            return ""
        try:
            record, spent = past.record(self.session.run, seq), log_index.pulses(self.session.run.log, seq, seq, 1)
        except MENDABLE as error:
            return str(error)
        where = f"Event {seq:,} · round {record.round} · {datetime.fromtimestamp(record.at):%b %d, %H:%M:%S}"
        so_far = [f"So far: {p.tokens:,} tokens{f', {format_usd(p.nano_usd)}' if p.nano_usd else ''}" for p in spent]
        return "\n".join([past.title(record), where, *so_far])
