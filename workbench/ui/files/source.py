"""A file's lines, each with its origin in the margin."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from workbench.client.history.blame import Blame, Origin
from workbench.ui.files.listing import Listing
from workbench.ui.icons import icon
from workbench.ui.looks import CLAIMED, VERIFIED, Look
from workbench.ui.theme import TINY, theme, ui_font
from workbench.ui.transcript.canvas.numbered import NoRows
from workbench.ui.transcript.canvas.sheet import Sheet
from workbench.ui.transcript.navigator import Navigator
from workbench.ui.transcript.rows.safe import clean

_MARGIN = 104


def origin_look(origin: Origin) -> Look:
    if origin.by == "start":
        return Look("clock", "Before the run", "quiet")
    if origin.by != "call":
        return Look("person", "You", "person") if origin.by == "person" else Look("question", "Unclear", "attention")
    if origin.passed is None:
        return Look(CLAIMED.icon, "Not audited", CLAIMED.tone)
    return VERIFIED if origin.passed else Look("failed", "Failed its audit", "bad")


class SourceView(Navigator):
    margins = (_MARGIN, 4)

    def __init__(self) -> None:
        super().__init__(NoRows())
        self.blame: Blame | None = None
        self.setAccessibleName("File")

    @property
    def origin(self) -> Origin | None:
        """Of the current line."""
        return self.blame.origins[self.current - 1] if self.blame and self.current else None

    def show_file(self, blame: Blame) -> None:
        """Another version of the same file keeps the place."""
        old, top, line = self.blame, self.strip.top, self.current
        if old and (old.path, old.lines) == (blame.path, blame.lines):
            self.blame = blame
            self.viewport().update()
            return
        self.set_current(0)
        self.blame, self.placeholder = blame, "This file is empty."
        self.show_rows(Listing(blame.lines, blame.path.rpartition("/")[2].rpartition(".")[2]))
        if old and old.path == blame.path:
            self.strip.top = top
            self.refresh(tight=True)
            self.set_current(min(line, len(blame.lines)))

    def show_message(self, text: str) -> None:
        self.set_current(0)
        self.blame, self.placeholder = None, clean(text[:2000])
        self.show_rows(NoRows())

    def add_row_actions(self, menu: QMenu, key: int) -> None:
        self.set_current(key)
        menu.addAction("Select all", self.select_all)

    def paint_behind(self, painter: QPainter, key: int, sheet: Sheet) -> None:
        assert self.blame
        colors, origin, top = theme(), self.blame.origins[key - 1], sheet.row.above
        look, height = origin_look(origin), sheet.height - top
        if key == self.current:
            painter.fillRect(QRectF(-_MARGIN, top, self.viewport().width(), height), colors.tint(colors.accent, 0.12))
        elif origin is self.origin:
            painter.fillRect(QRectF(-_MARGIN, top, _MARGIN, height), colors.tint(colors.accent, 0.07))
        ink = colors.border if origin.by == "start" else colors.tone(look.tone)
        painter.fillRect(QRectF(-3, top, 2, height), ink)
        if key in (1, self.strip.top.key) or self.blame.origins[key - 2] is not origin:
            pitch, words = (
                self.strip.shaper.pitch,
                look.word if origin.by != "call" else f"{origin.node} · #{origin.seq}",
            )
            left = 8 - _MARGIN
            if origin.by != "start":
                icon(look.icon, ink).paint(painter, QRect(left, top + (min(pitch, height) - 12) // 2, 12, 12))
                left += 16
            painter.setFont(ui_font(TINY))
            painter.setPen(colors.tone(look.tone))
            shown = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, -left - 6)
            painter.drawText(QRect(left, top, -left, min(pitch, height)), Qt.AlignmentFlag.AlignVCenter, shown)
