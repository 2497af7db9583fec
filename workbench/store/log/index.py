"""Questions to a log's indexes. The cost of each goes with its answer, and not with the log."""

from collections.abc import Iterator, Mapping

from workbench.core.errors import BadInput
from workbench.store.log.projections import ANY_PATH, Mark, Pulse
from workbench.store.log.reader import LogReader
from workbench.store.log.searchable import Facet, spaced, token

_MOST_WORDS = 64
_MOST_COMPLETIONS = 32
_EDGES = "WITH RECURSIVE edges(edge) AS (SELECT ?1 UNION ALL SELECT edge + ?3 FROM edges WHERE edge < ?2)"


def matches(log: LogReader, text: str, filters: Mapping[Facet, str], before: int, limit: int) -> list[int]:
    """Events with all these words, newest first. If no event has them whole, the last may be a word's start."""
    words = [word for word in text.replace("\0", " ").split() if any(map(str.isalnum, word))]
    if not words and (text.strip() or not filters):
        raise BadInput("Search looks for words and numbers, so give at least one.")
    if len(words) > _MOST_WORDS:
        raise BadInput(f"Search takes at most {_MOST_WORDS} words.")
    labels = [f"labels : {token(facet, value)}" for facet, value in filters.items()]
    quoted = ['text : "{}"'.format(spaced(word).replace('"', '""')) for word in words]
    query = " AND ".join([*labels, *quoted])
    # A prefix is matched against the whole index at once, so it is not the first choice.
    if words and not log.query("SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT 1", query):
        whole = _completions(log, words[-1])
        query = " AND ".join([*labels, *quoted[:-1], f"text : ({' OR '.join(whole)})"]) if whole else f"{query}*"
    select = "SELECT rowid FROM words WHERE words MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"
    return [seq for (seq,) in log.query(select, query, before, limit)]


def _completions(log: LogReader, start: str) -> list[str]:
    """The indexed words that begin so, quoted, if they are few. Unlike a prefix, they are read lazily."""
    if not (start.isascii() and start.isalnum()):  # only the tokenizer knows how it is indexed
        return []
    log.query("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, words, instance)")
    found, start = list[str](), start.lower()
    while len(found) <= _MOST_COMPLETIONS:
        rows = log.query("SELECT term FROM terms WHERE term >= ? LIMIT 1", f"{found[-1]}\x01" if found else start)
        if not rows or not rows[0][0].startswith(start):
            return [f'"{word}"' for word in found]
        found.append(rows[0][0])
    return []


def last_touch(log: LogReader, path: str, before: int) -> int | None:
    """The latest event that may have changed this path."""
    select = "SELECT max(seq) FROM touches WHERE path = ? AND seq < ?"
    return max(filter(None, (log.query(select, each, before)[0][0] for each in (path, ANY_PATH))), default=None)


def pulses(log: LogReader, first: int, last: int, step: int) -> list[Pulse]:
    """The one in force at every `step`th event."""
    found = "SELECT (SELECT max(seq) FROM pulses WHERE seq <= min(edge, ?2)) FROM edges"
    select = f"{_EDGES} SELECT seq, lane, tokens, nano_usd FROM pulses WHERE seq IN ({found}) ORDER BY seq"
    return [Pulse(*row) for row in log.query(select, first - first % step, last, step)]


def marks(log: LogReader, mark: Mark, first: int, last: int, step: int) -> Iterator[int]:
    """The first such event in each stretch of `step` events."""
    found = "SELECT min(seq) FROM marks WHERE mark = ?4 AND seq >= edge AND seq <= min(edge + ?3 - 1, ?2)"
    rows = log.query(f"{_EDGES} SELECT ({found}) FROM edges", first - first % step, last, step, mark)
    return (seq for (seq,) in rows if seq)


def next_mark(log: LogReader, mark: Mark, seq: int, *, forward: bool) -> int | None:
    which, side = ("min", ">") if forward else ("max", "<")
    found: int | None = log.query(f"SELECT {which}(seq) FROM marks WHERE mark = ? AND seq {side} ?", mark, seq)[0][0]
    return found


def round_of(log: LogReader, seq: int) -> int:
    """A damaged log may lack that very event."""
    rows = log.query("SELECT round FROM events WHERE seq <= ? ORDER BY seq DESC LIMIT 1", seq)
    return int(rows[0][0]) if rows else 0
