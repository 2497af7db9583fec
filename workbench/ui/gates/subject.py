"""Exactly what a gate would let through. Nothing is left out, and hidden characters are spelled out."""

import json

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from workbench.core.gates import Gate
from workbench.core.text import visible
from workbench.ui.diff.lines import FileDiff, parse
from workbench.ui.diff.snippet import Snippet
from workbench.ui.diff.view import DiffView
from workbench.ui.theme import mono_font, ui_font
from workbench.ui.transcript.rows.safe import LONGEST_LINE
from workbench.ui.widgets.fields import lines
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.text import SMALL, Prose

_MOST_LINES, _LEAST_HEIGHT = 8, 64
_LONGEST_PROSE = 8000  # more would be cut


def subject_of(gate: Gate) -> QWidget:
    if gate.kind not in ("call", "check"):
        titled = gate.kind in ("contract", "verdict")
        title = [Prose(visible(gate.subject), font=ui_font(bold=True), most_lines=2)] if titled else []
        return boxed(column(*title, _exact(gate.detail, mono=gate.kind == "plan"), gap=4))
    files = parse(gate.detail)
    whole = all(len(line.raw) < LONGEST_LINE and not line.raw.startswith("[…") for file in files for line in file.lines)
    if whole and any(file.path for file in files):
        return Change(gate.detail, files)
    rest = dict(gate.arguments)
    if isinstance(command := rest.pop("command", None), str) and command.strip():
        more = ", ".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in rest.items())
        return boxed(column(_exact(command, "sh"), *([_exact(more)] if more else []), gap=4))
    note = [Prose(gate.detail, "quiet", ui_font(SMALL), most_lines=2)] if whole and gate.detail else []
    return boxed(column(_exact(json.dumps(gate.arguments, indent=2, ensure_ascii=False), "json"), *note, gap=4))


def _exact(text: str, language: str = "", *, mono: bool = True) -> QWidget:
    shown = visible(text)
    if len(shown) > _LONGEST_PROSE or shown.count("\n") >= _MOST_LINES:
        long = lines("", _MOST_LINES, mono=mono)  # the keyboard can scroll this one
        long.setReadOnly(True)
        long.setAccessibleName("What is to be approved")
        long.setPlainText(shown)
        size = f"{shown.count(chr(10)) + 1:,} lines, {len(text):,} characters. Scroll to read them all."
        return boxed(column(long, Prose(size, "quiet", ui_font(SMALL)), gap=4))
    short = Snippet(shown, language)
    short.setFont(mono_font() if mono else ui_font())
    return short


class Change(QFrame):
    """A diff that shrinks before the gate's buttons are pushed out of sight."""

    def __init__(self, text: str, files: list[FileDiff]) -> None:
        super().__init__()
        changed = next((place for place, line in enumerate(files[0].lines) if line.kind in "+-"), 0)
        self.view = _Excerpt(min(changed + bool(files[0].header) + 1, _MOST_LINES))
        self.view.show_diff(visible(text.replace("\r\n", "\n")))
        length = min(sum(len(file.lines) for file in files), _MOST_LINES)
        self.setProperty("kind", "card")
        self.setLayout(column(self.view, margins=(1, 3, 1, 3)))
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.setMaximumHeight((self.view.fontMetrics().lineSpacing() + 3) * length + 62)

    def sizeHint(self) -> QSize:
        return QSize(200, _LEAST_HEIGHT)


class _Excerpt(DiffView):
    """Keeps a row in view, until the person scrolls."""

    def __init__(self, row: int) -> None:
        super().__init__()
        self._row, self._placed = row, self.strip.top

    def resizeEvent(self, event: QResizeEvent) -> None:
        strip = self.strip
        untouched = strip.top.key <= 1 or strip.top == self._placed
        super().resizeEvent(event)
        if untouched:
            self.go_to_start()
            heights = [strip.sheet(key).height for key in range(1, min(self._row, strip.rows.last) + 1)]
            while sum(heights) > strip.height and len(heights) > 1:  # by whole rows
                self.scroll_by(heights.pop(0))
            self._placed = strip.top
