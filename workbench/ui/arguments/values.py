"""An editor for each type of value. One that was not touched gives its value back exactly."""

import json
import math

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from workbench.core.errors import BadInput
from workbench.core.messages import Json
from workbench.core.text import one_line
from workbench.ui.theme import mono_font
from workbench.ui.widgets.fields import Choice, Editor, Field, line, lines
from workbench.ui.widgets.text import tip

LABEL_WIDTH = 70
_MOST_ROWS = 8
_SHORT = ("path", "id", "check", "text")  # these seldom have a second line
_PROSE = ("goal", "text")
_KINDS: dict[type, str] = {str: "string", bool: "boolean", int: "number", float: "number"}


class Value(Field):
    """None stands for an argument that is left out."""

    def __init__(self, name: str, schema: Json, value: object, *, required: bool) -> None:
        self._given, self._required = value, required
        self._kind = str(schema.get("type") or _KINDS.get(type(value), "json"))
        self._options: list[object] = list(schema.get("enum", (False, True) if self._kind == "boolean" else ()))
        if self._options and value not in self._options:
            self._options.insert(0, value)
        editor = self._editor(name, value)
        editor.setToolTip(tip(str(schema.get("description", ""))))
        label = one_line(name, 24)
        super().__init__(label, editor, label_width=max(LABEL_WIDTH, editor.fontMetrics().horizontalAdvance(label)))
        self._shown = self._typed()

    def value(self) -> object:
        """Raises WrongField."""
        if isinstance(self.editor, Choice):
            return self._options[self.editor.currentIndex()]
        typed = self._typed()
        if typed == self._shown and (self._given is not None or not self._required):
            return self._given
        if self._kind == "string":
            # Qt holds every line end as a bare one.
            crlf = isinstance(self._given, str) and 0 < self._given.count("\r\n") == self._given.count("\n")
            return (typed.replace("\n", "\r\n") if crlf else typed) if typed or self._required else None
        if not typed.strip() and self._required:
            raise self.refuse("It cannot be left out.")
        return self.optional(self._parse)

    def _editor(self, name: str, value: object) -> Editor:
        if self._options:
            choice = Choice("Left out" if option is None else _written(option) for option in self._options)
            choice.setCurrentIndex(self._options.index(value))
            choice.setFixedWidth(160)
            return choice
        text, blank = "" if value is None else _written(value), "" if self._required else "Left out"
        if self._kind in ("integer", "number"):
            return line(blank, text, 160)
        if name in _SHORT and text.isprintable() and len(text) < 1000:
            short = line(blank, text)
            short.setCursorPosition(0)
            if name not in _PROSE:
                short.setFont(mono_font())
            return short
        rows = sum(1 + len(part) // 64 for part in text.split("\n", _MOST_ROWS))
        long = lines(blank, max(2, min(rows, _MOST_ROWS)), mono=name not in _PROSE)
        long.setPlainText(text)
        return long

    def _typed(self) -> str:
        if isinstance(self.editor, QPlainTextEdit):  # its plain text would lose no-break spaces
            return self.editor.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
        return self.editor.text() if isinstance(self.editor, QLineEdit) else ""

    def _parse(self, text: str) -> object:
        wanted = {"integer": "a whole number", "number": "a number"}.get(self._kind)
        try:
            parsed = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"It must be {wanted}." if wanted else f"This is not valid JSON: {error}.") from error
        fits = type(parsed) is int or (self._kind == "number" and type(parsed) is float and math.isfinite(parsed))
        if wanted and not fits:
            raise BadInput(f"It must be {wanted}.")
        if not isinstance(parsed, {"array": list, "object": dict}.get(self._kind, object)):
            raise BadInput(f"It must be a JSON {self._kind}.")
        return parsed


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
