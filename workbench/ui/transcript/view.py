"""The transcript of a run, up to its session's cursor."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.events import Record
from workbench.core.messages import Delta
from workbench.ui.session import RunSession
from workbench.ui.transcript.canvas.numbered import NoRows
from workbench.ui.transcript.canvas.selection import NOTHING
from workbench.ui.transcript.canvas.sheet import Sheet
from workbench.ui.transcript.canvas.strip import Place
from workbench.ui.transcript.jump import JumpButton
from workbench.ui.transcript.loader import Loader
from workbench.ui.transcript.navigator import Navigator
from workbench.ui.transcript.source import EventRows
from workbench.ui.transcript.viewer import Viewer
from workbench.ui.widgets.pictures import PictureViewer


class TranscriptView(Navigator):
    fork_wanted = Signal(object, int)  # the run, and the event

    paint_gutter: Callable[[QPainter, int, Sheet], None] | None = None
    offers_jump = True
    widest = 940  # longer lines are hard to read
    most_copied = 5000

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(NoRows(), parent)
        self._rows: EventRows | None = None
        self._behind = False  # under another tab, it lays out nothing for a drag
        self.loader = Loader(self)
        self.loader.loaded.connect(self._on_loaded)
        self._clock = QTimer(self, interval=1000)  # for the time that a running call has taken
        self._clock.timeout.connect(self._redraw_pending)
        self._later = QTimer(self, interval=20, singleShot=True)
        self._later.timeout.connect(self._on_changed)
        self.jump = JumpButton(self)
        self.jump.clicked.connect(self.go_to_end)
        self.moved.connect(self._place_jump)
        self.setAccessibleName("Transcript")
        self.set_session(None)

    @property
    def busy(self) -> bool:
        return super().busy or self.loader.busy or self._later.isActive()

    def set_session(self, session: RunSession | None) -> None:
        if self._rows:
            self._rows.session.changed.disconnect(self._on_changed)
            self._rows.session.streamed.disconnect(self._on_streamed)
            self._rows.session.travelled.disconnect(self._on_travelled)
            self._rows.session.reveal.disconnect(self.reveal)
        self.loader.clear()
        self.set_current(0)
        self._rows = EventRows(session, self.loader, self._open, self._fork, self._enlarge) if session else None
        self.placeholder = "" if session else "Choose a run to read its transcript."
        if session:
            session.changed.connect(self._on_changed)
            session.streamed.connect(self._on_streamed)
            session.travelled.connect(self._on_travelled)
            session.reveal.connect(self.reveal)
        self.show_rows(self._rows or NoRows(), following=True)
        self._redraw_pending()

    def reveal(self, seq: int) -> None:
        """Makes the event's row, or the nearest before it, the current one."""
        strip = self.strip
        self._catch_up()
        if self._rows and (key := strip.nearest(self._rows.result_of(seq))):
            self.halt()
            strip.following = False
            strip.settle()
            if not any(key == each and 0 <= y <= strip.height - sheet.height for each, y, sheet in strip.visible()):
                strip.top = min(strip.moved(Place(key), -strip.height // 5), strip.end)
            self.set_current(key)
            self.refresh()

    def begin_after(self, seq: int) -> None:
        """Scrolls the first row after that event to the top."""
        if key := self.strip.rows.after(seq):
            self.strip.following, self.strip.top = False, Place(key)
            self.refresh()

    def record(self, seq: int) -> Record | None:
        return self._rows.pager.record(seq) if self._rows and 0 < seq <= self._rows.last else None

    def paint_behind(self, painter: QPainter, key: int, sheet: Sheet) -> None:
        super().paint_behind(painter, key, sheet)
        if self.paint_gutter:
            self.paint_gutter(painter, key, sheet)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._behind:
            self._behind = False
            self.refresh(tight=True)

    def visible_text(self) -> str:
        """Of the rows that are at least partly in view."""
        return "\n".join(sheet.row.text() for _, _, sheet in self.strip.visible())

    def _on_changed(self) -> None:
        if not (rows := self._rows):
            return
        # In a flood, the screen that is being laid out would otherwise be out of date before it was ever done.
        if self.midway and rows.session.seq > rows.last:
            self._later.start()
        else:
            self._move_to_cursor(rows)

    def _catch_up(self) -> None:
        if self._rows and self._later.isActive():
            self._move_to_cursor(self._rows)

    def _move_to_cursor(self, rows: EventRows) -> None:
        self._later.stop()
        was = rows.pending
        rows.move_to_cursor()
        if was and was != rows.pending:
            self._hand_over(was.seq, rows.result_of(was.seq))
        if max(self.selection.anchor.key, self.selection.head.key) > rows.last:
            self.selection = NOTHING
        if self.current:
            self.set_current(self.strip.nearest(self.current) or 0)
        self._redraw_pending()
        self.refresh_soon()

    def _on_travelled(self) -> None:
        """The cursor's event is the last row."""
        if self._rows:
            self._catch_up()
            self.set_current(0 if self._rows.session.live else self.strip.nearest(self._rows.last) or 0)
            self._behind = not self._rows.session.live and not self.isVisible() and self.window().isVisible()
            if self._behind:
                self._refresher.stop()
                self.strip.following = True
            else:
                self.go_to_end()

    def _hand_over(self, intent: int, result: int) -> None:
        """Whatever pointed at a row in the making now points at the logged one."""
        strip = self.strip
        strip.sheets.pop(intent, None)
        if intent in strip.folds:
            strip.folds[result] = strip.folds.pop(intent)
        if strip.nearest(result) != result:
            return
        self.selection = self.selection.rekeyed(intent, result)
        if strip.top.key == intent:
            strip.top = strip.top._replace(key=result)
        if self.current == intent:
            self.set_current(result)

    def _on_streamed(self, request: int, delta: Delta) -> None:
        if self._rows:
            self._rows.stream(request, delta)
            self._redraw_pending()

    def _redraw_pending(self) -> None:
        if not (self._rows and self._rows.pending):
            self._clock.stop()
            return
        if not self._clock.isActive():
            self._clock.start()
        self.strip.sheets.pop(self._rows.pending.seq, None)
        self.refresh_soon()

    def _on_loaded(self, seq: int) -> None:
        strip = self.strip
        old = strip.sheets.pop(seq, None)
        if old and seq == strip.top.key and strip.top.offset and strip.nearest(seq) == seq:
            # It grows upwards, out of sight, so that the rows below it hold still.
            strip.top = strip.moved(Place(seq), strip.top.offset + strip.sheet(seq).height - old.height)
        self.refresh_soon()

    def _open(self, title: str, load: Callable[[], str], diff: bool) -> None:
        Viewer(title, load, self, diff=diff).show()

    def _enlarge(self, ref: str, title: str) -> None:
        if self._rows:
            PictureViewer(self._rows.session.run, ref, title, self).show()

    def _fork(self, seq: int) -> None:
        if self._rows:
            self.fork_wanted.emit(self._rows.session.run, seq)

    def _place_jump(self) -> None:
        self.jump.setVisible(self.offers_jump and not self.strip.following and not self.strip.at_end)
        area = self.viewport().geometry()
        self.jump.move(area.center().x() - self.jump.width() // 2, area.bottom() - self.jump.height() - 12)
