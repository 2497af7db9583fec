"""Replaces text in a file's bytes, and leaves every other byte as it was."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.core.inputs.encoding import Encoding, detect
from workbench.core.text import REDACTED, excerpt, redact, unix_lines
from workbench.tools.base import ToolError
from workbench.tools.reading import visible

_END = re.compile("\r\n|\n|\r")
_KEEP_STRAYS = "surrogateescape"
_MOST_LISTED = 10
_MOST_MATCHES = 100_000


class Edited(NamedTuple):
    data: bytes
    matches: int
    line: int  # of the first match


def edit(data: bytes, old: str, new: str, *, every: bool, secrets: Sequence[str] = ()) -> Edited:
    if (encoding := detect(data)) is None:
        raise ToolError("This is a binary file, and edit_file edits only text.")
    old, new = unix_lines(old), unix_lines(new)
    if not old:
        raise ToolError("`old` is empty. Quote the text to replace, or use write_file for a whole file.", "invalid")
    if old == new:
        raise ToolError("`old` and `new` are the same, line ends apart, so nothing would change.", "invalid")
    text = encoding.decode(data[len(encoding.bom) :], _KEEP_STRAYS)
    plain = unix_lines(text)
    starts = list(islice(_find(plain, old, len(old) if every else 1), (_MOST_MATCHES if every else _MOST_LISTED) + 1))
    if not starts:
        raise ToolError(_no_match(redact(plain, secrets), old, new))
    if len(starts) > 1 and not every:
        raise ToolError(_many_matches(plain, starts))
    if len(starts) > _MOST_MATCHES or len(starts) * len(new) > 1_000 * _MOST_MATCHES:
        raise ToolError("This edit is too large for edit_file, so nothing was changed. Use the shell.")
    _require_encodable(new, encoding)
    body = encoding.encode("".join(_splice(text, starts, old, new)), _KEEP_STRAYS)
    return Edited(encoding.bom + body, len(starts), _line(plain, starts[0]))


def _line(plain: str, at: int) -> int:
    return plain.count("\n", 0, at) + 1


def _find(plain: str, old: str, step: int) -> Iterator[int]:
    at = plain.find(old)
    while at >= 0:
        yield at
        at = plain.find(old, at + step)


def _splice(text: str, starts: list[int], old: str, new: str) -> Iterator[str]:
    """`starts` count a CRLF as one character."""
    # What `old` and `new` share is only there to find the place, and keeps its own line ends.
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    first, *rest = new[head : len(new) - tail].split("\n")
    crlfs = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    last_end = text.rfind("\n")
    done = 0
    for start in starts:
        begin, end = (at + bisect_left(crlfs, at) for at in (start + head, start + len(old) - tail))
        yield text[done:begin] + first
        if rest:
            ends = _END.findall(text, begin, end) or [_local_end(text, end, last_end)]
            yield from (ends[min(index, len(ends) - 1)] + line for index, line in enumerate(rest))
        done = end
    yield text[done:]


def _shared(one: str, other: str) -> int:
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)


def _local_end(text: str, at: int, last_end: int) -> str:
    """The end of this line or, where the last line has none, of the one before."""
    if last_end < 0:
        return "\r" if "\r" in text else "\n"
    end = text.find("\n", min(at, last_end))
    return "\r\n" if text[end - 1 : end] == "\r" else "\n"


def _require_encodable(new: str, encoding: Encoding) -> None:
    try:
        encoding.encode(new)
    except UnicodeEncodeError as error:
        character = new[error.start]
        raise ToolError(
            f"The file is in {encoding.name}, which cannot hold {character!r} (U+{ord(character):04X}), so nothing "
            "was changed. Use another character or an escape sequence, or convert the file first."
        ) from error


def _many_matches(plain: str, starts: list[int]) -> str:
    lines = ", ".join(str(_line(plain, start)) for start in starts[:_MOST_LISTED])
    number = f"more than {_MOST_LISTED}" if len(starts) > _MOST_LISTED else len(starts)
    return (
        f"`old` matches {number} places (lines {lines}), so nothing was changed. "
        "Add neighbouring lines until it matches one, or set `all` to true."
    )


def _no_match(plain: str, old: str, new: str) -> str:
    problem = "`old` is not in the file, so nothing was changed."
    if REDACTED in old:
        return f"{problem} {REDACTED} stands for a secret: quote only the text before or after it."
    lines = plain.split("\n")
    bare = ["".join(line.split()) for line in lines]
    wanted = ["".join(line.split()) for line in old.strip().split("\n")]
    joined = "\n".join(bare)
    if any(wanted) and (at := joined.find("\n".join(wanted))) >= 0:
        return f"{problem} It differs in spaces or tabs from {_quote(lines, _line(joined, at) - 1, len(wanted))}"
    if len(new.strip()) > 10 and (at := plain.find(new)) >= 0:
        return f"{problem} `new` is already at line {_line(plain, at)}, so the edit may have been made."
    for offset, line in sorted(enumerate(wanted), key=lambda item: -len(item[1]))[:20]:
        if line and bare.count(line) == 1:
            return f"{problem} The nearest is {_quote(lines, max(0, bare.index(line) - offset), len(wanted))}"
    return f"{problem} Read the file again, and copy the text exactly."


def _quote(lines: list[str], first: int, number: int) -> str:
    return f"the text at line {first + 1}:\n" + visible(excerpt("\n".join(lines[first : first + number]), 2_000))
