"""The probes of a bisection, each at its place in the run."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.client.history.bisecting import Bisection, Probe
from workbench.core.verdicts import check_outcome
from workbench.ui.icons import icon
from workbench.ui.theme import TINY, theme, ui_font
from workbench.ui.widgets.text import tip

_EDGE, _LEVEL, _SIZE = 18, 12, 16


class ProbeStrip(QWidget):
    """In the order of the run, and evenly spaced, since the last probes lie next to each other."""

    chosen = Signal(object)  # a Probe

    def __init__(self) -> None:
        super().__init__()
        self.probes: list[Probe] = []
        self._culprit = self._current = 0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Probes")
        self.setFixedHeight(40)

    def begin(self) -> None:
        self._show([], 0)
        self.show()

    def add(self, probe: Probe) -> None:
        self._show([*self.probes, probe], 0)

    def finish(self, found: Bisection) -> None:
        self._show(list(found.probes), found.culprit.seq if found.culprit else 0)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (probe := self._at(event.x())):
            QToolTip.showText(event.globalPos(), tip(f"{_words(probe)}. Click for its output."), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if probe := self._at(event.position().x()):
            self.chosen.emit(probe)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.probes and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._current = (self._current + (1 if event.key() == Qt.Key.Key_Right else -1)) % len(self.probes)
            self.update()
        elif self.probes and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.probes[self._current])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, room = theme(), self.width() / max(1, len(self.probes))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(ui_font(TINY))
            painter.setPen(QPen(colors.border, 2))
            painter.drawLine(0, _LEVEL, self.width(), _LEVEL)
            for x, probe in self._places():
                passed, guilty = probe.result.passed, probe.seq == self._culprit
                painter.setPen(QPen(colors.bad, 2) if guilty else QPen(Qt.PenStyle.NoPen))
                if self.hasFocus() and probe is self.probes[self._current]:
                    painter.setPen(QPen(colors.accent, 2))
                painter.setBrush(colors.surface)
                painter.drawEllipse(QPoint(x, _LEVEL), 11, 11)
                mark = icon("verified", colors.good) if passed else icon("failed", colors.bad)
                mark.paint(painter, QRect(x - _SIZE // 2, _LEVEL - _SIZE // 2, _SIZE, _SIZE))
                label = f"event {probe.seq}" if room > 70 else str(probe.seq)
                if guilty or painter.fontMetrics().horizontalAdvance(label) + 6 < room:
                    painter.setPen(colors.bad if guilty else colors.muted)
                    painter.drawText(QRect(x - 40, 25, 80, 14), Qt.AlignmentFlag.AlignCenter, label)

    def _show(self, probes: list[Probe], culprit: int) -> None:
        self.probes, self._culprit = sorted(probes, key=lambda probe: probe.seq), culprit
        self._current = next((place for place, probe in enumerate(self.probes) if probe.seq == culprit), 0)
        self.setAccessibleDescription(". ".join(map(_words, self.probes)))
        self.update()

    def _places(self) -> list[tuple[int, Probe]]:
        room = self.width() / max(1, len(self.probes))
        return [(round(room * (place + 0.5)), probe) for place, probe in enumerate(self.probes)]

    def _at(self, x: float) -> Probe | None:
        nearest = min(self._places(), key=lambda place: abs(place[0] - x), default=None)
        return nearest[1] if nearest and abs(nearest[0] - x) <= _EDGE else None


def _words(probe: Probe) -> str:
    return f"After event {probe.seq} it {check_outcome(probe.result)}"
