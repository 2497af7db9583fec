"""What a row is made of. These are plain values: text never passes through a rich-text parser."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from PySide6.QtGui import QImage

# The theme's colours, by name.
Ink = Literal["text", "muted", "accent", "good", "bad", "attention", "claim", "manager", "executor", "auditor"]


class Span(NamedTuple):
    text: str
    ink: Ink = "text"
    bold: bool = False
    italic: bool = False
    mono: bool = False
    strike: bool = False
    chip: bool = False  # on a rounded background
    link: str = ""


Spans = tuple[Span, ...]


class Fold(NamedTuple):
    name: str  # unique in its row
    open: bool


@dataclass(frozen=True)
class Head:
    """One line that never wraps, with a note at its right end."""

    icon: str
    ink: Ink
    spans: Spans
    aside: Spans = ()
    fold: Fold | None = None
    rule: bool = False
    gap: int = 0  # above it, as in every block; the first in a container has none


@dataclass(frozen=True)
class Para:
    spans: Spans
    scale: float = 1.0
    gap: int = 2


@dataclass(frozen=True)
class CodeLine:
    spans: Spans
    sign: str = ""  # in a diff: "+", "-" or " "
    numbers: str = ""


@dataclass(frozen=True)
class Code:
    lines: Sequence[CodeLine]
    framed: bool = True
    gap: int = 4


@dataclass(frozen=True)
class Table:
    cells: Sequence[Sequence[Spans]]  # the first line is the header
    right: frozenset[int] = frozenset()  # columns
    gap: int = 8


@dataclass(frozen=True)
class Picture:
    image: QImage
    enlarge: Callable[[], None]
    gap: int = 4


@dataclass(frozen=True)
class Button:
    label: str
    act: Callable[[], None]
    gap: int = 2


@dataclass(frozen=True)
class Item:
    """Indented, behind an icon, a list's marker, a quotation's bar or nothing."""

    blocks: Sequence[Block]
    icon: str = ""
    ink: Ink = "muted"
    marker: str = ""
    bar: bool = False
    gap: int = 2


@dataclass(frozen=True)
class Card:
    ink: Ink
    blocks: Sequence[Block]
    dashed: bool = False
    gap: int = 0


Block = Head | Para | Code | Table | Picture | Button | Item | Card


@dataclass(frozen=True)
class Row:
    blocks: Sequence[Block]
    rail: Ink | None = None  # the line that ties a turn's rows together
    above: int = 1
    below: int = 1
    command: str = ""  # as it ran; its heading may show less

    def text(self) -> str:
        return "\n".join(_lines(self.blocks))


class Rows(Protocol):
    """Rows under rising keys from 1 to `last`. Not every key has a row."""

    @property
    def last(self) -> int: ...

    def after(self, key: int) -> int | None: ...

    def before(self, key: int) -> int | None: ...

    def row(self, key: int, folds: Mapping[str, bool]) -> Row:
        """`folds` holds those that the person opened or closed."""

    def text(self, key: int, folds: Mapping[str, bool]) -> str: ...

    def joint(self, key: int) -> str:
        """What stands before this row in a copy."""


def plain(spans: Spans) -> str:
    return "".join(span.text for span in spans)


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Head():
                yield "  ".join(filter(None, (plain(block.spans), plain(block.aside))))
            case Para():
                yield plain(block.spans)
            case Code():
                yield from (line.sign + plain(line.spans) for line in block.lines)
            case Table():
                yield from ("\t".join(map(plain, line)) for line in block.cells)
            case Item() if block.marker:
                yield f"{block.marker} " + "\n".join(_lines(block.blocks))
            case Item() | Card():
                yield from _lines(block.blocks)
