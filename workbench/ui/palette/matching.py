"""Fuzzy matching: whole words rank above parts of words, and those above scattered letters."""

import re
from collections.abc import Callable

_LONGEST_QUERY = 200
_AT_START, _AT_WORD, _INSIDE, _INITIALS, _SCATTERED = 0, 1, 4, 6, 10


def scorer(query: str) -> Callable[[str], int | None]:
    """For casefolded text. Lower is better, and None is no match. Each word must be found, in any order."""
    words = [(word, *_patterns(word)) for word in query.casefold()[:_LONGEST_QUERY].split()]

    def score(text: str) -> int | None:
        total = 0
        for word, at_word, scattered in words:
            if word in text:
                total += _AT_START if text.startswith(word) else _AT_WORD if at_word.search(text) else _INSIDE
            elif word.isdigit() or not (found := scattered.match(text)):
                return None
            elif len(word) <= 6 and word in "".join(part[0] for part in text.split()):
                total += _INITIALS
            elif (gaps := found.end() - found.start(1) - len(word)) <= 4 * len(word):
                total += _SCATTERED + gaps
            else:  # any long title holds a few letters somewhere
                return None
        return total

    return score


def _patterns(word: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Possessive, so that no text makes it backtrack."""
    first, *rest = map(re.escape, word)
    scattered = f"[^{first}]*+({first})" + "".join(f"[^{letter}]*+{letter}" for letter in rest)
    return re.compile(rf"\b{re.escape(word)}"), re.compile(scattered)
