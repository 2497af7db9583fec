"""Whether two items say the same, or the opposite. It compares words, and asks no model."""

import hashlib
import re

from workbench.memory.items import Item
from workbench.store.log.searchable import spaced

_FILLERS = "a an the is are was be it its this that these please do does"
_COMMON = (
    "and or but if then so to of in on at by for from with as into i we you my our your can must should will has have"
)
_NEGATIONS = frozenset({"not", "no", "never", "cannot", "avoid", "without"})
_IDLE = frozenset(_FILLERS.split())
_DULL = _IDLE | _NEGATIONS | {*_COMMON.split(), "always"}
_WORD = re.compile(r"\w+(?:[.+#]\w+|[+#]+)*|[<>!=]=?")


def _words(text: str) -> list[str]:
    return _WORD.findall(spaced(re.sub(r"n['’]t\b", " not", text.casefold())))


def fingerprint(item: Item) -> str:
    """Merging loses a wording, so only case, punctuation and articles may differ."""
    said = [word for word in _words(item.text) if word not in _IDLE] or [item.text]
    signed = re.findall(r"(?<![\w-])--?\w+", item.text)  # -5 is not 5, and -d is not -D
    return hashlib.sha256(
        repr((item.kind, said, signed, item.check, item.name, item.body.split())).encode()
    ).hexdigest()[:32]


def any_word(text: str) -> str:
    """An FTS5 query for what shares a telling word with the text. Empty if it has none."""
    return " OR ".join(_telling(text))


def many_words(text: str) -> str:
    """A query for what holds a whole third of them, which is far quicker."""
    words = _telling(text)
    step = max(len(words) // 3, min(len(words) // 2, 2), 1)
    starts = sorted({min(start, len(words) - step) for start in range(0, len(words), step)})
    return " OR ".join(f"({' '.join(words[start : start + step])})" for start in starts)


def _telling(text: str) -> list[str]:
    return [f'"{word}"' for word in dict.fromkeys(_words(text)) if word not in _DULL and word[0].isalnum()][:200]


def contradict(one: Item, other: Item) -> bool:
    """One denies the other, or they differ in one word or number, or only in their order."""
    if "skill" in (one.kind, other.kind) or (one.check and other.check):
        return False  # two checks that passed are both true
    if {source.run for source in one.sources} & {source.run for source in other.sources} and one.kind == "fact":
        return False
    (first, denies), (second, denied) = _gist(one.text), _gist(other.text)
    shared, together = set(first) & set(second), {*first, *second}
    if denies != denied:
        return bool(shared) and len(shared) / len(together) >= 0.6
    if len(first) != len(second) or first == second or len(shared) < 2:
        return False
    swapped = sum(a != b for a, b in zip(first, second, strict=True))
    # Two bans on different things agree.
    return (swapped == 1 and not denies) or (shared == together and denies)


def _gist(text: str) -> tuple[list[str], bool]:
    words = _words(text)
    return [word.removesuffix("s") for word in words if word not in _DULL], not _NEGATIONS.isdisjoint(words)
