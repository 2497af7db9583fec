"""Source code as coloured spans."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from workbench.ui.transcript.canvas.blocks import Ink, Span, Spans

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Lexers are regular expressions, and some take far longer than linear time.
_LONGEST_CODE, _LONGEST_LINE = 6000, 300
_INKS: tuple[tuple[str, Ink], ...] = (
    ("Token.Comment", "muted"),
    ("Token.Keyword", "manager"),
    ("Token.Operator.Word", "manager"),
    ("Token.Literal.String", "good"),
    ("Token.Literal.Number", "attention"),
    ("Token.Name.Function", "accent"),
    ("Token.Name.Class", "accent"),
    ("Token.Name.Tag", "accent"),
    ("Token.Name.Decorator", "attention"),
    ("Token.Name.Builtin", "auditor"),
    ("Token.Generic.Inserted", "good"),
    ("Token.Generic.Deleted", "bad"),
)


@lru_cache(512)
def highlight(code: str, language: str) -> tuple[Spans, ...]:
    """One item per line. `language` is a name, or a file's extension."""
    source = code.split("\n")
    lexer = _lexer(language.lower()) if language and len(code) <= _LONGEST_CODE else None
    if lexer is None or max(map(len, source)) > _LONGEST_LINE:
        return tuple((Span(line),) for line in source)
    lines: list[list[Span]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed(f"{code}\n"):
        ink = _ink(token)
        for index, piece in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and (lines[-1][-1].ink == ink or piece.isspace()):
                lines[-1][-1] = lines[-1][-1]._replace(text=lines[-1][-1].text + piece)
            elif piece:
                lines[-1].append(Span(piece, ink))
    if ["".join(span.text for span in line) for line in lines[: len(source)]] != source:
        return tuple((Span(line),) for line in source)  # a few lexers drop or add text
    return tuple(map(tuple, lines[: len(source)]))


def highlight_growing(code: str, language: str) -> tuple[Spans, ...]:
    """For code that is still being written. Its last line is read alone, so the rest is read once a line."""
    done, _, last = code.rpartition("\n")
    if not done or len(code) > _LONGEST_CODE:
        return highlight(code, language)
    return highlight(done, language) + highlight(last, language)


@cache
def _ink(token: object) -> Ink:
    return next((ink for prefix, ink in _INKS if str(token).startswith(prefix)), "text")


@lru_cache(64)
def _lexer(language: str) -> Lexer | None:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name) if (name := _languages().get(language)) else None


@cache
def _languages() -> dict[str, str]:
    """Pygments' own look-ups scan every installed package for a name that they do not know."""
    from pygments.lexers import get_all_lexers

    known = [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
    by_extension = {each.removeprefix("*."): aliases[0] for aliases, patterns in reversed(known) for each in patterns}
    return by_extension | {alias: aliases[0] for aliases, _ in known for alias in aliases}
