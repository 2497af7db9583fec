"""Ranks items for a text, and fits the best into a briefing."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.core.deciding.sizes import BYTES_PER_TOKEN
from workbench.core.events import MemoryRetrieved, Retrieved
from workbench.core.messages import Role
from workbench.core.text import one_line, size
from workbench.memory import meaning
from workbench.memory.items import LONGEST_TEXT, Item, Status
from workbench.memory.likeness import any_word
from workbench.memory.shelf import Shelf
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.settings import settings_or_defaults

_DEPTH = 50  # of each ranking
_FUSION = 60  # the usual constant of reciprocal rank fusion


@dataclass(frozen=True)
class Found:
    items: list[Item]
    method: Literal["text", "text and meaning"] = "text"
    note: str = ""


class Finder:
    def __init__(self, home: Home) -> None:
        self._home, self.shelf = home, Shelf(Control(home).read)
        self._broken: dict[str, str] = {}  # by model: why it did not load, so that it is tried once

    def find(self, text: str, scopes: Sequence[str], statuses: Sequence[Status]) -> Found:
        """Best first. It blocks."""
        by_words = self.shelf.matching(any_word(text), scopes, statuses, _DEPTH)
        model = settings_or_defaults(self._home).embedding_model
        if not model or not meaning.is_installed() or not (items := self.shelf.items(scopes, statuses)):
            return Found(by_words)
        if model not in self._broken:
            try:
                return Found(
                    fused(by_words, meaning.nearest(self._home, model, text, items, _DEPTH)), "text and meaning"
                )
            except Exception as error:  # four libraries and the network, and none of them may stop a run
                self._broken[model] = one_line(str(error) or repr(error), 200)
        return Found(by_words, note=f"Searched by words alone, since {model} cannot be used: {self._broken[model]}")

    def retrieve(self, text: str, scopes: Sequence[str], role: Role, tokens: int) -> MemoryRetrieved | None:
        """Approved items only: the pinned ones, then the best matches, as far as they fit."""
        found = self.find(text, scopes, ["approved"])
        pins = self.shelf.where("status = 'approved' AND json_extract(body, '$.pinned')")
        ranked = {item.id: item for item in (*(pin for pin in pins if pin.scope in scopes), *found.items)}
        room, taken = tokens * BYTES_PER_TOKEN, []
        for item in ranked.values():
            if size(said := line(item, [other for other in item.conflicts if other in ranked])) < room:
                room -= size(said) + 1
                taken.append(Retrieved(id=item.id, line=said))
        if not ranked and not found.note:
            return None
        left_out = len(ranked) - len(taken)
        return MemoryRetrieved(role=role, items=tuple(taken), method=found.method, left_out=left_out, note=found.note)


def fused(*rankings: Sequence[Item]) -> list[Item]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, item in enumerate(ranking, 1):
            scores[item.id] += 1 / (_FUSION + place)
    items = {item.id: item for ranking in rankings for item in ranking}
    return sorted(items.values(), key=lambda item: -scores[item.id])


def line(item: Item, against: Sequence[int]) -> str:
    tags = [f"{item.kind} {item.id}", time.strftime("%Y-%m-%d", time.localtime(item.created_at))]
    tags += ["pinned"] * item.pinned + [f"may contradict {other}" for other in against]
    check = f" Check: `{one_line(item.check, 300)}`" if item.check else ""
    skill = f" The executor's `read_skill` opens {item.name}." if item.kind == "skill" else ""
    return f"- ({', '.join(tags)}) {one_line(item.text, LONGEST_TEXT)}{check}{skill}"
