"""What the palette offers: every action of the book, the open run's nodes and rounds, and all runs."""

import heapq
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.store.log import index as log_index
from workbench.ui.actions import Actions, entries_by_menu
from workbench.ui.hub import Hub
from workbench.ui.looks import node_look, run_look
from workbench.ui.palette.matching import scorer
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, in_thread

if TYPE_CHECKING:
    from workbench.ui.frame.panes import Panes

_MOST, _NEWEST_RUNS, _LATEST_ROUNDS = 120, 10, 5
_DISABLED, _BY_HINT = 3, 8  # what each adds to a score
_ROUND = re.compile(r"(?:r(?:o(?:u(?:nd?)?)?)?\s*)?(\d{1,9})?", re.ASCII)


@dataclass(frozen=True)
class Offer:
    key: str  # by which it is remembered
    group: str
    title: str
    act: Callable[[], object]
    aside: str = ""  # a state
    keys: str = ""
    enabled: bool = True
    hint: str = ""


class Offers:
    """As of the moment when the palette opens."""

    def __init__(self, hub: Hub, actions: Actions, panes: "Panes") -> None:
        self._hub, self._panes, self._runs = hub, panes, list(hub.runs)
        self._run_texts: list[str] = []
        self._recent = {key: place for place, key in enumerate(hub.preferences.recent)}
        actions.refresh()
        self._offers = [*_actions(actions), *self._nodes()]

    def find(self, query: str) -> list[Offer]:
        if not (query := query.strip()):
            return self._unasked()
        score, last = scorer(query), len(self._recent)
        ranked: list[tuple[int, int, int, Offer | Summary]] = []
        for place, offer in enumerate(self._offers):
            found = score(f"{offer.title} {offer.group} {offer.key.removeprefix('node:')}".casefold())
            if found is None and query.casefold() in f"{offer.hint} {offer.keys}".casefold():
                found = _BY_HINT
            if found is not None:
                ranked.append(
                    (found + _DISABLED * (not offer.enabled), self._recent.get(offer.key, last), place, offer)
                )
        self._run_texts = self._run_texts or [f"{run.title[:200]} {run.id}".casefold() for run in self._runs]
        for place, (run, text) in enumerate(zip(self._runs, self._run_texts, strict=True), len(self._offers)):
            if (found := score(text)) is not None:
                ranked.append((found + 1, self._recent.get(f"run:{run.id}", last), place, run))
        best = [found if isinstance(found, Offer) else self._run(found) for *_, found in heapq.nsmallest(_MOST, ranked)]
        rounds = list(self._rounds(query.casefold()))
        return [*rounds, *best] if query[-1].isdigit() else [*best[:5], *rounds, *best[5:]]

    def _unasked(self) -> list[Offer]:
        again = {key.removeprefix("run:") for key in self._recent}
        runs = [self._run(run) for place, run in enumerate(self._runs) if place < _NEWEST_RUNS or run.id in again]
        last = len(self._recent)
        return sorted([*self._offers, *runs], key=lambda offer: (self._recent.get(offer.key, last), not offer.enabled))

    def _run(self, run: Summary) -> Offer:
        aside = f"{run_look(run).word} · {run.id}"
        return Offer(f"run:{run.id}", "Open run", one_line(run.title, 200), partial(self._hub.open, run.id), aside)

    def _nodes(self) -> Iterator[Offer]:
        if session := self._hub.session:
            for node, _ in session.state.plan.walk():
                aside, show = f"{node_look(session.state, node.id).word} · {node.id}", self._panes.choose_node
                yield Offer(f"node:{node.id}", "Node", one_line(node.title, 200), partial(show, node.id), aside)

    def _rounds(self, query: str) -> Iterator[Offer]:
        if (session := self._hub.session) and (asked := _ROUND.fullmatch(query)):
            last = session.present.state.round
            for number in [int(asked[1])] if asked[1] else range(last, last - _LATEST_ROUNDS, -1):
                if 1 <= number <= last:
                    yield Offer("", "Go", f"Round {number}", partial(self._to_round, session, number), f"of {last:,}")

    def _to_round(self, session: RunSession, number: int) -> None:
        self._panes.tasks.replace(self._reveal_round(session, number))

    async def _reveal_round(self, session: RunSession, number: int) -> None:
        try:
            seq = await in_thread(_start_of, session, number)
        except MENDABLE as error:
            self._hub.problem.emit(str(error))
            return
        if seq > session.seq:  # the transcript ends at the cursor
            session.seek(seq)
        session.reveal.emit(seq)


def _start_of(session: RunSession, number: int) -> int:
    """Rounds only grow along a log, so halving finds it."""
    log, last = session.run.log, session.present.state.seq
    return min(last, 1 + bisect_left(range(1, last + 1), number, key=partial(log_index.round_of, log)))


def _actions(actions: Actions) -> Iterator[Offer]:
    for menu, entry in entries_by_menu():
        if entry.name != "palette":
            action = actions[entry.name]
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            aside = "On" if action.isChecked() else ""
            yield Offer(entry.name, menu, entry.label, action.trigger, aside, keys, action.isEnabled(), entry.hint)
