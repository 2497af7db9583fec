"""One item: what it says, where it came from, who was told of it, and what it contradicts."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from workbench.client.describe import moment_words
from workbench.client.lasting.memory import Memories
from workbench.core.text import count, one_line, visible
from workbench.memory.items import Item, Use
from workbench.ui.hub import Hub
from workbench.ui.memory.words import look_of, scope_words
from workbench.ui.theme import LEAD, ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import Part, boxed, column, empty, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, caption, code

_PIECE = 7000  # characters; one Prose shortens more than 8,000, and a person approves all of it


class Shown(NamedTuple):
    item: Item
    uses: list[Use]
    against: list[Item]
    replaced: list[Item]


def read_shown(memories: Memories, number: int) -> Shown:
    item = memories.get(number)
    replaced = [old for old in map(memories.get, item.replaces) if old.live]
    return Shown(item, memories.uses(number), [memories.get(other) for other in item.conflicts], replaced)


class Detail(QFrame):
    def __init__(
        self,
        hub: Hub,
        memories: Memories,
        change: Callable[[Callable[[], object]], None],
        edit: Callable[[Item], None],
        go: Callable[[str, int], None],
    ) -> None:
        super().__init__()
        self._hub, self._memories, self._change, self._edit, self._go = hub, memories, change, edit, go
        self.shown: Shown | None = None
        self._runs: dict[str, str] = {}
        self._head, self._body = column(), column(gap=10)
        self._scroller = Scroller(self._body, margins=(16, 4, 16, 14))
        self.setProperty("kind", "surface")
        self.setAccessibleName("The chosen item")
        self.setLayout(column(column(self._head, margins=(16, 12, 16, 0)), self._scroller, grow=self._scroller))

    def show_item(self, shown: Shown | None) -> None:
        runs = {run.id: run.title for run in self._hub.runs}
        if (shown, runs) == (self.shown, self._runs):
            return
        if not (shown and self.shown and shown.item.id == self.shown.item.id):
            self._scroller.to_top()
        self.shown, self._runs = shown, runs
        empty(self._head)
        empty(self._body)
        if shown:
            self._head.addLayout(row(_status(shown.item), None, *self._actions(shown.item), gap=6))
            self._body.addLayout(column(*self._content(shown), *self._history(shown)))
            tab_after(self._scroller, self._head, self._body)

    def _button(self, label: str, call: Callable[[], object], *, primary: bool = False) -> Button:
        return Button(label, partial(self._change, call), "primary" if primary else "plain")

    def _actions(self, item: Item) -> list[Button]:
        memories, edit = self._memories, Button("Edit…", partial(self._edit, item))
        if item.status == "proposed":
            approve = self._button("Approve", partial(memories.approve, item.id), primary=True)
            return [edit, self._button("Reject", partial(memories.reject, item.id)), approve]
        if item.status == "approved":
            pin = self._button("Unpin" if item.pinned else "Pin", partial(memories.pin, item.id, not item.pinned))
            return [edit, pin, self._button("Retract", partial(memories.retract, item.id))]
        return [self._button("Restore", partial(memories.approve, item.id))]

    def _content(self, shown: Shown) -> list[Part]:
        item, body = shown.item, visible(shown.item.body)
        about = " · ".join(filter(None, (scope_words(item.scope), moment_words(item.created_at), item.note)))
        parts: list[Part] = [Prose(visible(item.text), font=ui_font(LEAD)), Prose(about, "quiet", ui_font(SMALL))]
        if item.kind == "skill":
            pieces = (code(body[start : start + _PIECE]) for start in range(0, len(body), _PIECE))
            parts += [_heading(f"{item.name}/SKILL.md"), *pieces]
        if item.evidence or item.check:
            check = f"$ {visible(item.check)}" if item.check else ""
            parts += [_heading("Evidence"), Prose(item.evidence), code(check)]
        for old in shown.replaced:
            parts += [_heading(f"Once approved, it replaces {old.kind} {old.id}"), Prose(old.text, "quiet")]
        for other in shown.against:
            both = self._button("Both are right", partial(self._memories.settle, item.id, keep_both=True))
            parts += [_heading("These may contradict each other"), row(self._side(item), self._side(other))]
            parts.append(row(None, both, None))
        return parts

    def _side(self, item: Item) -> QWidget:
        keep = self._button(f"Keep only {item.id}", partial(self._memories.settle, item.id, keep_both=False))
        about = Elided(f"{moment_words(item.created_at)} · {scope_words(item.scope)}", "quiet", SMALL)
        parts = (_status(item), Prose(visible(item.text)), about, None, row(keep, None))
        card = boxed(column(*parts, gap=6, margins=(11, 10, 11, 10)), "callout")
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # equal halves
        return card

    def _history(self, shown: Shown) -> list[Part]:
        sources: list[Part] = [self._link(s.run, s.seq, "scripted model" * s.scripted) for s in shown.item.sources]
        uses: list[Part] = [self._link(use.run, use.seq, _use_words(use)) for use in shown.uses]
        return [
            _heading("Source"),
            *(sources or [Prose("You wrote or imported it.", "quiet")]),
            _heading("Used by"),
            *(uses or [Prose("No run has been told of it.", "quiet")]),
        ]

    def _link(self, run: str, seq: int, about: str) -> QLayout:
        link = Button(f"Run {run}, event {seq}", partial(self._go, run, seq), "link")
        link.setEnabled(run in self._runs)
        title = one_line(self._runs.get(run, "that run is not in this home any more"), 80)
        words = Elided(" · ".join(filter(None, (about, title))), "quiet", SMALL)
        return row(link, words, grow=words)


def _status(item: Item) -> QLayout:
    look = look_of(item)
    name = Label(f"{item.kind} {item.id}", "quiet")
    return row(Glyph(look.icon, look.tone), Label(look.word, look.tone, bold=True), name, None, gap=6)


def _heading(text: str) -> QLayout:
    return row(caption(text), margins=(0, 8, 0, 0))


def _use_words(use: Use) -> str:
    return f"the {use.role} in round {use.round}" + (f", {count(len(use.calls), 'model call')}" if use.calls else "")
