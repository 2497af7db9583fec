"""Full-text search, in one run or in all."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import get_args

from workbench.client.history import past
from workbench.core.errors import BadInput
from workbench.core.events import Record
from workbench.core.messages import ROLES
from workbench.core.results import Outcome
from workbench.core.text import printable
from workbench.store.database import StoreError
from workbench.store.home import Home
from workbench.store.log.index import matches
from workbench.store.log.reader import LogReader
from workbench.store.log.searchable import Facet, labels_of, text_of

SPEAKERS = (*ROLES, "person")
OUTCOMES: tuple[str, ...] = (*get_args(Outcome), "passed", "failed")
PAGE = 50
_LEAD, _SNIPPET = 30, 200
_END = 2**62


@dataclass(frozen=True)
class Query:
    text: str
    role: str = ""
    tool: str = ""
    outcome: str = ""

    def filters(self) -> dict[Facet, str]:
        for name, value, known in (("role", self.role, SPEAKERS), ("outcome", self.outcome, OUTCOMES)):
            if value and value.lower() not in known:
                raise BadInput(f"There is no {name} {value!r}. The {name}s are: {', '.join(known)}.")
        given: dict[Facet, str] = {"role": self.role, "tool": self.tool.strip(), "outcome": self.outcome}
        return {facet: value for facet, value in given.items() if value}


@dataclass(frozen=True)
class Hit:
    run: str
    seq: int
    at: float
    round: int
    kind: str
    role: str
    tools: tuple[str, ...]
    outcome: str
    title: str
    snippet: str
    marks: tuple[tuple[int, int], ...]  # where the words start and end in the snippet


@dataclass(frozen=True)
class Page:
    hits: tuple[Hit, ...]
    next_page: str | None
    unreadable: dict[str, str]  # by run: why it was left out


def search(home: Home, runs: Sequence[str], query: Query, page: str | None = None, limit: int = PAGE) -> Page:
    """Run by run in the order given, and newest first in each. It opens only as many logs as fill the page."""
    filters, (start, before) = query.filters(), _place(runs, page)
    hits: list[Hit] = []
    unreadable: dict[str, str] = {}
    for run in runs[start:]:
        try:
            with closing(LogReader(home.log(run))) as log:
                for seq in matches(log, query.text, filters, before, limit + 1 - len(hits)):
                    if len(hits) == limit:
                        return Page(tuple(hits), f"{run}:{seq}", unreadable)
                    hits += [_hit(run, record, query.text) for record in log.after(seq - 1, 1, through=seq)]
        except StoreError as error:
            if len(runs) == 1:
                raise
            unreadable[run] = str(error)
        before = _END
    return Page(tuple(hits), None, unreadable)


def _place(runs: Sequence[str], page: str | None) -> tuple[int, int]:
    if page is None:
        return 0, _END
    found = re.fullmatch(r"(\w+):([0-9]{1,15})", page)
    if not found or found[1] not in runs:
        raise BadInput(f"{page!r} is not a page of this search.")
    return runs.index(found[1]), int(found[2]) + 1


def _hit(run: str, record: Record, words: str) -> Hit:
    head = (run, record.seq, record.at, record.round, record.event.kind)
    return Hit(*head, *labels_of(record), past.title(record), *snippet(text_of(record.event), words))


def snippet(text: str, words: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The index keeps no text, so the words are looked for again, as loosely as it matches them."""
    phrases = [re.findall(r"[^\W_]+", _plain(word)) for word in words.split()]
    wanted = "|".join(r"[\W_]*".join(map(re.escape, phrase)) for phrase in phrases if phrase)
    pattern = re.compile(f"(?<![a-z0-9])(?:{wanted})" if wanted.isascii() else wanted, re.IGNORECASE)
    first = pattern.search(_plain(text)) if wanted else None
    start = max(0, first.start() - _LEAD) if first else 0
    start = max(start, text.rfind("\n", start, first.start() if first else 0) + 1)
    cut = start > 0 and text[start - 1] != "\n"
    shown = (
        "…" * cut + " ".join(printable(text[start : start + _SNIPPET]).split()) + "…" * (start + _SNIPPET < len(text))
    )
    return shown, tuple(found.span() for found in pattern.finditer(_plain(shown))) if wanted else ()


def _plain(text: str) -> str:
    """Without accents, and just as long."""
    return text if text.isascii() else text.translate(_unaccented())


@cache
def _unaccented() -> dict[int, str]:
    return {code: unicodedata.normalize("NFD", chr(code))[0] for code in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))}
