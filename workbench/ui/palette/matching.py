"""Fuzzy matching: whole words rank above parts of words, and those above scattered letters."""

import re
from collections.abc import Callable

_LONGEST_QUERY = 200
_AT_START, _AT_WORD, _INSIDE, _INITIALS, _SCATTERED = 0, 1, 4, 6, 10


def scorer(query: str) -> Callable[[str], int | None]:
    """For casefolded text. Lower is better, and None is no match. Each word must be found, in any order."""
    words = [(word, _patterns(word)) for word in query.casefold()[:_LONGEST_QUERY].split()]

    def score(text: str) -> int | None:
        total = 0
        for word, (at_word, initials, scattered) in words:
            if word in text:
                total += _AT_START if text.startswith(word) else _AT_WORD if at_word.search(text) else _INSIDE
            elif word.isdigit():
                return None
            elif initials.search(text):
                total += _INITIALS
            elif found := scattered.search(text):
                total += _SCATTERED + len(found[0]) - len(word)
            else:
                return None
        return total

    return score


def _patterns(word: str) -> list[re.Pattern[str]]:
    """Gaps are short, as any long title holds a few letters somewhere, and possessive, so that nothing backtracks."""
    first, *rest = map(re.escape, word)
    opening = rf"{first}(?<!\w{first})"  # the letter comes first, which lets the search skip to it
    initials = "".join(rf"\w*+\W++{letter}" for letter in rest)
    scattered = "".join(f"[^{letter}]{{0,8}}+{letter}" for letter in rest)
    return [re.compile(opening + ending) for ending in ("".join(rest), initials, scattered)]
