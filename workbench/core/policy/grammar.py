"""Runs tree-sitter-bash, and makes up for where it reads a text otherwise than bash."""

import re
import shlex
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from workbench.core.policy.command import TooComplex

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MOST_CHARACTERS = 500_000
_MOST_STEPS = 40_000
_MOST_PIPES = 3_000  # the parser needs quadratic time for a pipe that ends in an error
_CHUNK = 256

# The grammar takes an escaped space or a carriage return for a gap between words, which bash does not.
_MISREAD = re.compile(r"(<<-? ?\\\w)|\\[^\n']|[^\t\n -~]")
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*(\\?)(['"]?)([A-Za-z_][\w.-]*)\2""")
_SUBSTITUTION = re.compile(r"\\.|`((?:\\.|[^`\\])*)`|\$\(", re.DOTALL)
_PARENTHESIS = re.compile(r"""\\.|'[^'\n]*'|"[^"\n]*"|[()]""", re.DOTALL)


class Budget:
    """Bounds all the reading for one call, nested scripts included."""

    def __init__(self) -> None:
        self._characters, self._steps = 3 * MOST_CHARACTERS, _MOST_STEPS

    def spend(self, characters: int = 0, steps: int = 1) -> None:
        self._characters -= characters
        self._steps -= steps
        if self._characters < 0 or self._steps < 0:
            raise TooComplex


@cache
def _language() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def tree_of(text: str, budget: Budget) -> "Node":
    """The tree of an ASCII twin of the text, so that its byte offsets are the text's own indexes."""
    from tree_sitter import Parser

    if len(text) > MOST_CHARACTERS or text.replace("||", "").count("|") > _MOST_PIPES:
        raise TooComplex
    budget.spend(len(text))
    twin = _MISREAD.sub(lambda found: found[1] if found[1] and found[1].isascii() else "%" * len(found[0]), text)
    data, reads = twin.encode(), 0

    def read(offset: int, _point: object) -> bytes:
        # Recovering from errors rereads the text again and again. Counting bounds that with no clock.
        nonlocal reads
        reads += 1
        return data[offset : offset + _CHUNK] if reads < _MOST_STEPS else b""

    root = Parser(_language()).parse(read).root_node
    budget.spend(steps=reads)
    return root


def without_heredocs(text: str) -> tuple[str, list[str]]:
    """Turns heredocs into here-strings, for lines that the grammar cannot read. Also gives the bodies that expand."""
    kept: list[str] = []
    expanding: list[str] = []
    lines = iter(text.split("\n"))

    def lift(found: re.Match[str]) -> str:
        body = "\n".join(iter(lambda: next(lines, found[3]).lstrip("\t"), found[3]))
        if not (found[1] or found[2]):
            expanding.append(body)
        return f"<<< {shlex.quote(body)} "

    kept += (_HEREDOC.sub(lift, line) for line in lines)
    return "\n".join(kept), expanding


def substitutions(text: str) -> Iterator[str]:
    """The scripts in $(…) and `…`, many of which the grammar overlooks in heredocs and ${…}."""
    at = 0
    while found := _SUBSTITUTION.search(text, at):
        at = found.end()
        if found[1] is not None:
            yield re.sub(r"\\([`$\\])", r"\1", found[1])
        elif found[0] == "$(" and text[at : at + 1] != "(":
            end = _closing(text, at)
            yield text[at:end]
            at = end


def _closing(text: str, start: int) -> int:
    depth = 1
    for found in _PARENTHESIS.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if not depth:
            return found.start()
    return len(text)
