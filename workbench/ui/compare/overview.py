"""Outcome, cost, time, plan and verdicts of two runs, line against line."""

from collections.abc import Iterator
from itertools import zip_longest

from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.client.history.comparing import Comparison, Judged, Side
from workbench.core.money import format_usd
from workbench.core.text import count, duration
from workbench.ui.looks import VERIFIED, Look, about, node_look, run_look
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import boxed, empty, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label, caption

Cell = tuple[Look, str] | None
Line = str | tuple[Cell, Cell]  # a heading, or what each run has
_MOST_LINES = 150
_FAILED = Look("failed", "Failed", "bad")


class Overview(Scroller):
    def __init__(self) -> None:
        self._grid = QGridLayout()
        super().__init__(self._grid, margins=(8, 4, 8, 12))
        self._grid.setSpacing(1)
        for side in (0, 1):
            self._grid.setColumnStretch(side, 1)
        self.lines: list[Line] = []

    def show_comparison(self, found: Comparison | None) -> None:
        if (lines := list(_lines(found)) if found else []) == self.lines:
            return
        self.lines = lines
        empty(self._grid)
        for place, line in enumerate(lines):
            if isinstance(line, str):
                self._grid.addLayout(row(caption(line), margins=(8, 10, 0, 4)), place, 0, 1, 2)
                continue
            for side, cell in enumerate(line):
                self._grid.addWidget(_cell(cell, differs=line[0] != line[1]), place, side)


def _cell(cell: Cell, *, differs: bool) -> QWidget:
    if cell is None:
        return boxed(row(Label("–", "quiet"), margins=(10, 3, 8, 3)))
    look, text = cell
    words = Elided(text, "plain" if differs else "quiet")
    parts = (Glyph(look.icon, look.tone, 14), words, Label(look.word, look.tone, SMALL))
    return boxed(row(*parts, gap=6, margins=(8, 3, 14, 3), grow=words))


def _lines(found: Comparison) -> Iterator[Line]:
    left, right = found.left, found.right
    yield "Since they parted" if found.parted_at else "In all"
    yield from zip(_figures(left), _figures(right), strict=True)
    yield "Verdicts"
    ones, others = ([_verdict(each) for each in side.verdicts[-_MOST_LINES:]] for side in (left, right))
    yield from list(zip_longest(ones, others)) or [(None, None)]
    yield "Plan"
    nodes = dict.fromkeys(node.id for side in (left, right) for node, _ in side.state.plan.walk())
    yield from [(_node(left, key), _node(right, key)) for key in list(nodes)[:_MOST_LINES]] or [(None, None)]
    if len(nodes) > _MOST_LINES:
        yield f"And {count(len(nodes) - _MOST_LINES, 'more node')}"


def _figures(side: Side) -> list[Cell]:
    state, tokens = side.state, about(side.state.spent, count(side.tokens, "token"))
    cost = "Cost unknown" if side.nano_usd is None else format_usd(side.nano_usd)
    return [
        (run_look(side.summary), f"In round {state.round}"),
        (Look("thinking", "", "quiet"), state.config.models.executor.label),
        (Look("flag", "", "quiet"), f"{cost}, {tokens}"),
        (Look("clock", "", "quiet"), f"{duration(side.seconds)} of work, {count(side.model_calls, 'model call')}"),
    ]


def _verdict(judged: Judged) -> Cell:
    if judged.theirs:
        look = Look("claim", "Passed there" if judged.verdict.passed else "Failed there", "claim")
        return look, f"Round {judged.round}: {judged.verdict.title}"
    title = judged.verdict.title if judged.verdict.node else "Closing audit"
    return VERIFIED if judged.verdict.passed else _FAILED, f"Round {judged.round}: {title}"


def _node(side: Side, key: str) -> Cell:
    node = side.state.plan.nodes.get(key)
    return (node_look(side.state, key), node.title) if node else None
