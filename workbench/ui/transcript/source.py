"""A session's events as rows, keyed by seq."""

import time
from collections.abc import Callable, Mapping

from workbench.core.events import Record
from workbench.core.messages import Delta
from workbench.ui.session import RunSession
from workbench.ui.transcript.canvas.blocks import Row, Span, Spans
from workbench.ui.transcript.loader import Loader
from workbench.ui.transcript.pager import INTENTS, RESULTS, Pager
from workbench.ui.transcript.rows.catalogue import is_shown, pending_row, row_for
from workbench.ui.transcript.rows.debugging import is_part_of_a_step
from workbench.ui.transcript.rows.safe import duration
from workbench.ui.transcript.rows.scene import Opener, Scene
from workbench.ui.transcript.rows.turns import Draft

_MOST_REMEMBERED = 4096


class EventRows:
    def __init__(
        self,
        session: RunSession,
        loader: Loader,
        opener: Opener,
        fork: Callable[[int], None],
        enlarge: Callable[[str, str], None],
    ) -> None:
        self._enlarge = enlarge
        self._fork = fork
        self.session, self._loader, self._opener = session, loader, opener
        self.pager = Pager(session.run.log, session.seq)
        self.pending = self.pager.pending()
        self._draft = Draft()
        self._shown: dict[int, bool] = {}

    @property
    def last(self) -> int:
        return self.pager.through

    def move_to_cursor(self) -> None:
        self.pager.through = self.session.seq
        self.pending = self.pager.pending()

    def stream(self, request: int, delta: Delta) -> None:
        if request > self._draft.request:
            self._draft = Draft(request)
        if request == self._draft.request:
            self._draft.add(delta)

    def result_of(self, seq: int) -> int:
        """The event whose row stands for this one: a settled intent's result, or else the event itself."""
        if 0 < seq <= self.last and isinstance(self.pager.record(seq).event, INTENTS):
            result = self.pager.following(seq, (*RESULTS, *INTENTS))
            return result.seq if result else seq
        return seq

    def after(self, key: int) -> int | None:
        return next(filter(self._has_row, range(max(key, 0) + 1, self.last + 1)), None)

    def before(self, key: int) -> int | None:
        return next(filter(self._has_row, range(min(key - 1, self.last), 0, -1)), None)

    def row(self, key: int, folds: Mapping[str, bool]) -> Row:
        session, record = self.session, self.pager.record(key)
        scene = Scene(
            key,
            folds,
            session.run,
            session.state.config,
            self.pager,
            self._loader,
            self._opener,
            session.reveal.emit,
            self._fork,
            self._enlarge,
        )
        if self.pending and key == self.pending.seq:
            draft = self._draft if self._draft.request == key else Draft()
            return pending_row(scene, record, draft, self._progress(record))
        return row_for(scene, record)

    def text(self, key: int, folds: Mapping[str, bool]) -> str:
        return self.row(key, folds).text()

    def joint(self, key: int) -> str:
        return "\n"

    def _has_row(self, seq: int) -> bool:
        if self.pending and seq == self.pending.seq:
            return True
        if seq not in self._shown:
            if len(self._shown) >= _MOST_REMEMBERED:
                self._shown.clear()
            record = self.pager.record(seq)
            self._shown[seq] = is_shown(record) and not is_part_of_a_step(self.pager, record)
        return self._shown[seq]

    def _progress(self, intent: Record) -> Spans:
        if self.session.summary.interrupted:
            return (Span("interrupted", "attention"),)
        seconds = int(time.time() - intent.at) if self.session.live else 0
        elapsed = "" if seconds < 1 else f" · {seconds} s" if seconds < 60 else f" · {duration(seconds)}"
        return Span("running", "accent"), Span(elapsed, "muted")
