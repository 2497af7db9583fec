"""The tray icon with its badge, and a notification when a run begins to need the person or writes to them."""

import shutil
from collections.abc import Callable

from PySide6.QtCore import QObject, QProcess, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from workbench.client.describe import status_words
from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.system.about import NAME
from workbench.ui.hub import Hub
from workbench.ui.icons import icon
from workbench.ui.roster import Roster
from workbench.ui.theme import ui_font
from workbench.ui.widgets.windows import bring_forward

Need = tuple[str, str]  # the run, and its gate or why it is held
_BADGE = QColor("#c62828")  # the desktop's panel does not follow the window's theme
_NO_MARKUP = str.maketrans("<>", "‹›")  # notification servers read tags


class Tray(QObject):
    notified = Signal(str, str)  # a title and a body

    def __init__(self, hub: Hub, window: QWidget, open_inbox: Callable[[], None]) -> None:
        super().__init__(window)
        self._hub, self._window = hub, window
        self._known: set[Need] | None = None
        self._mail: dict[str, tuple[int, int]] = {}  # by run: its last event, and its unread messages then
        self._read = Roster([])
        self._writer: str | None = None  # of the last notification, if that told of a message
        self.count = 0
        self.icon = QSystemTrayIcon(badged(0), self)
        menu = QMenu(window)
        menu.addAction("Inbox", open_inbox)
        menu.addAction("Show the window", lambda: bring_forward(window))
        self.icon.setContextMenu(menu)
        self.icon.messageClicked.connect(lambda: self._open(self._writer) if self._writer else open_inbox())
        self.icon.activated.connect(
            lambda why: open_inbox() if why == QSystemTrayIcon.ActivationReason.Trigger else None
        )
        self.notified.connect(self._notify)
        hub.first_listed.connect(self._begin)
        hub.runs_changed.connect(self._update)

    def close(self) -> None:
        self.icon.hide()

    def _begin(self) -> None:
        """What already waited at launch is counted, and not announced."""
        self._known = {need for run in self._hub.roster.waiting for need in _needs(run)}
        self._new_mail()
        self._update()
        if QSystemTrayIcon.isSystemTrayAvailable():
            self.icon.show()

    def _update(self) -> None:
        if self._known is None:
            return
        waiting = self._hub.roster.waiting
        if len(waiting) != self.count:
            self.count = len(waiting)
            self.icon.setIcon(badged(self.count))
        self.icon.setToolTip(f"{NAME}. Needs you: {self.count}")
        watched = self._hub.selected if self._window.isActiveWindow() else None
        new = [run for run in waiting if _needs(run) - self._known and run.id != watched]
        # The index lags, so a gate may be listed again after its answer. Its id is never used twice.
        self._known = {need for need in self._known if need[1].startswith("gate ")}
        self._known |= {need for run in waiting for need in _needs(run)}
        if writers := [run for run in self._new_mail() if run.id != watched]:
            self._writer = writers[0].id
            title = "A run has written to you" if len(writers) == 1 else f"{len(writers)} runs have written to you"
            self.notified.emit(title, "\n".join(one_line(run.title, 60) for run in writers[:4]))
        if new:
            self._writer = None
        if len(new) > 1:
            self.notified.emit(f"{len(new)} runs need you", "\n".join(one_line(run.title, 60) for run in new[:4]))
        elif new:
            title = status_words(new[0]) if new[0].reason else "A deferred gate needs you"
            self.notified.emit(title, f"{one_line(new[0].title, 60)}\n{one_line(new[0].detail, 160)}".strip())

    def _new_mail(self) -> list[Summary]:
        """The index lags, so a count from before the last one that was seen means nothing."""
        writers, before, self._read = [], self._read, self._hub.roster
        for run in self._read.changed_since(before):
            seq, unread = self._mail.get(run.id, (0, 0))
            if run.last_seq > seq:
                self._mail[run.id] = run.last_seq, run.unread
                inherited = not seq and run.parent is not None
                writers += [run] if run.unread > unread and not inherited else []
        return writers

    def _open(self, run_id: str) -> None:
        self._hub.open(run_id)
        bring_forward(self._window)

    def _notify(self, title: str, body: str) -> None:
        QApplication.alert(self._window)
        body = body.translate(_NO_MARKUP)
        if self.icon.isVisible() and QSystemTrayIcon.supportsMessages():
            self.icon.showMessage(title, body, icon("app"))
        elif QGuiApplication.platformName() != "offscreen" and (program := shutil.which("notify-send")):
            QProcess.startDetached(program, [f"--app-name={NAME}", "--", title, body])  # GNOME has no tray


def badged(number: int) -> QIcon:
    pixmap = icon("app").pixmap(QSize(96, 96), 1.0)
    if number:
        font, spot = ui_font(bold=True), QRect(36, 0, 60, 60)
        font.setPixelSize(46 if number < 10 else 34)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_BADGE)
            painter.drawEllipse(spot)
            painter.setFont(font)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(spot, Qt.AlignmentFlag.AlignCenter, str(number) if number < 10 else "9+")
    return QIcon(pixmap)


def _needs(run: Summary) -> set[Need]:
    held = run.needs_person and run.reason not in (None, "gate")
    return {(run.id, f"gate {gate.id}") for gate in run.gates} | (
        {(run.id, f"{run.reason} {run.detail}")} if held else set()
    )
