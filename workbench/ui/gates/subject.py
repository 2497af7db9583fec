"""Exactly what a gate would let through. Nothing is left out, and hidden characters are spelled out."""

import json

from PySide6.QtWidgets import QWidget

from workbench.core.gates import Gate
from workbench.core.text import visible
from workbench.ui.diff.lines import parse
from workbench.ui.diff.view import DiffView
from workbench.ui.theme import mono_font, ui_font
from workbench.ui.transcript.rows.safe import LONGEST_LINE
from workbench.ui.widgets.fields import lines
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.text import SMALL, Prose, code

_MOST_LINES = 8
_LONGEST_PROSE = 8000  # more would be cut


def subject_of(gate: Gate) -> QWidget:
    if gate.kind not in ("call", "check"):
        titled = gate.kind in ("contract", "verdict")
        title = [Prose(visible(gate.subject), font=ui_font(bold=True), most_lines=2)] if titled else []
        return boxed(column(*title, _exact(gate.detail, mono=gate.kind == "plan"), gap=4))
    files = parse(gate.detail)
    whole = all(len(line.raw) < LONGEST_LINE and not line.raw.startswith("[…") for file in files for line in file.lines)
    if whole and any(file.path for file in files):
        return _diff(gate.detail, sum(len(file.lines) for file in files))
    rest = dict(gate.arguments)
    if isinstance(command := rest.pop("command", None), str) and command.strip():
        more = ", ".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in rest.items())
        return boxed(column(_exact(command), *([_exact(more)] if more else []), gap=4))
    note = [Prose(gate.detail, "quiet", ui_font(SMALL), most_lines=2)] if whole and gate.detail else []
    return boxed(column(_exact(json.dumps(gate.arguments, indent=2, ensure_ascii=False)), *note, gap=4))


def _exact(text: str, *, mono: bool = True) -> QWidget:
    shown = visible(text)
    if len(shown) > _LONGEST_PROSE or shown.count("\n") >= _MOST_LINES:
        long = lines("", _MOST_LINES, mono=mono)  # the keyboard can scroll this one
        long.setReadOnly(True)
        long.setAccessibleName("What is to be approved")
        long.setPlainText(shown)
        size = f"{shown.count(chr(10)) + 1:,} lines, {len(text):,} characters. Scroll to read them all."
        return boxed(column(long, Prose(size, "quiet", ui_font(SMALL)), gap=3))
    short = code(shown)
    short.setFont(mono_font() if mono else ui_font())
    return short


def _diff(text: str, length: int) -> QWidget:
    view = DiffView()
    view.show_diff(visible(text.replace("\r\n", "\n")))
    view.setFixedHeight((view.fontMetrics().lineSpacing() + 3) * min(length, _MOST_LINES) + 54)
    return boxed(column(view, margins=(1, 3, 1, 3)), "card")
