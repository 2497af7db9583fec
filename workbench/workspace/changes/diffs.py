"""What differs between two snapshots."""

import re
import string
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from workbench.core.inputs.encoding import UTF8, detect
from workbench.core.results import FileChange
from workbench.core.text import count
from workbench.store.objects import ObjectStore
from workbench.workspace.changes.linediff import hunks
from workbench.workspace.snapshotting.trees import LARGEST_TEXT, Entry, children, find, label, shown

FILE_LIMIT = 200_000
_LONGEST_LINE = 2_000
_MOST_LINES = 200_000
_SMALLEST_SHARE = 600
_WORD = f"{string.ascii_letters}{string.digits}-_+/=."
_LINE = re.compile("[^\n]*\n|[^\n]+")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Pair(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


def changes(objects: ObjectStore, before: str, after: str) -> list[FileChange]:
    """Files, links and modes, by path. All that changed inside a `.git` is one change to that folder."""
    return [
        FileChange(path=shown(path), change="added" if old is None else "deleted" if new is None else "modified")
        for path, old, new in _all_pairs(objects, before, after)
    ]


def file_diff(objects: ObjectStore, before: str, after: str, path: str, limit: int = FILE_LIMIT) -> str:
    """Empty if that path did not change."""
    pair = _own_change(_Pair(path, find(objects, before, path), find(objects, after, path)))
    return _bounded(_lines(objects.get, pair), limit) if pair else ""


def unstored_diff(path: str, before: bytes | None, after: bytes) -> str:
    """As `file_diff`, for bytes that are in no snapshot."""
    data = {"before": before or b"", "after": after}
    old, new = (Entry("file", size=len(content), ref=ref) for ref, content in data.items())
    return _bounded(_lines(data.__getitem__, _Pair(path, None if before is None else old, new)), FILE_LIMIT)


def diff(objects: ObjectStore, before: str, after: str, limit: int) -> str:
    """The files share the limit, so that one generated file cannot hide the edits beside it."""
    pairs = list(_all_pairs(objects, before, after))
    parts: dict[int, str] = {}
    room = limit - 50  # for the last line
    for index in sorted(range(len(pairs)), key=lambda index: _weight(pairs[index])):
        if room < 100:
            break
        share = min(room, max(_SMALLEST_SHARE, room // (len(pairs) - len(parts))))
        parts[index] = _bounded(_lines(objects.get, pairs[index]), share)
        room -= len(parts[index])
    for index in [index for index, part in parts.items() if part.endswith(_CUT)]:
        if room >= _SMALLEST_SHARE:  # left over by files that were large but hardly changed
            room += len(parts[index])
            parts[index] = _bounded(_lines(objects.get, pairs[index]), room)
            room -= len(parts[index])
    unseen = len(pairs) - len(parts)
    last = f"[… {count(unseen, 'more changed file')} left out …]\n" if unseen else ""
    return "".join(parts[index] for index in sorted(parts)) + last


def _all_pairs(objects: ObjectStore, before: str, after: str) -> Iterator[_Pair]:
    return _pairs(objects, Entry("folder", ref=before), Entry("folder", ref=after), "")


def _pairs(objects: ObjectStore, before: Entry | None, after: Entry | None, prefix: str) -> Iterator[_Pair]:
    if before == after:
        return
    old, new = children(objects, before), children(objects, after)
    for name in sorted(old.keys() | new.keys()):
        if pair := _own_change(_Pair(prefix + name, old.get(name), new.get(name))):
            yield pair
        if name != ".git":
            yield from _pairs(objects, old.get(name), new.get(name), f"{prefix}{name}/")


def _own_change(pair: _Pair) -> _Pair | None:
    """A folder counts only for its mode, or as a repository: otherwise its files speak for it."""
    path, old, new = pair
    if old == new:
        return None
    if path.rpartition("/")[2] == ".git":
        return pair
    if old and new and old.kind == new.kind == "folder":
        return pair if old.mode != new.mode else None
    old, new = (None if entry and entry.kind in ("folder", "rebuildable") else entry for entry in (old, new))
    return _Pair(path, old, new) if old or new else None


def _weight(pair: _Pair) -> int:
    return abs((pair.old.size if pair.old else 0) - (pair.new.size if pair.new else 0))


def _lines(read: Callable[[str], bytes], pair: _Pair) -> Iterator[str]:
    path, old, new = label(pair.path), pair.old, pair.new
    yield f"--- {f'a/{path}' if old else '/dev/null'}\n+++ {f'b/{path}' if new else '/dev/null'}\n"
    if old and new and old.kind == new.kind:
        if old.mode != new.mode:
            yield f"Mode changed from {old.mode:o} to {new.mode:o}.\n"
        if old.ref == new.ref:
            return
    if any(entry and entry.kind == "folder" for entry in (old, new)):
        if path.rpartition("/")[2] == ".git":
            yield "The repository's own data changed.\n"
        return
    was, now = _side(read, old), _side(read, new)
    if was.text is None or now.text is None or was.text == now.text or (old and new and was.what != now.what):
        yield f"Before: {was.what}{_size(old)}. After: {now.what}{_size(new)}.\n"
    if was.text is not None and now.text is not None:
        # Carriage returns are noise where every line has one, and the very change where not.
        crlf = all(text.count("\n") == text.count("\r\n") for text in (was.text, now.text))
        before, after = (_LINE.findall(text.replace("\r\n", "\n") if crlf else text) for text in (was.text, now.text))
        yield from map(_tame, hunks(before, after))


class _Side(NamedTuple):
    what: str
    text: str | None = None


def _side(read: Callable[[str], bytes], entry: Entry | None) -> _Side:
    if entry is None:
        return _Side("nothing", "")
    if entry.kind == "link":
        return _Side(f"a link to {label(entry.ref)}")
    if entry.kind == "withheld":
        return _Side("left out of the bundle")
    if entry.kind != "file":
        return _Side("a file too large to store" if entry.kind == "large" else "unreadable")
    if entry.size > LARGEST_TEXT or (data := read(entry.ref)).count(b"\n") > _MOST_LINES:
        return _Side("a file too large to compare")
    if (encoding := detect(data)) is None:
        return _Side("a binary file")
    what = "text" if encoding == UTF8 else f"{encoding.name} text{' with a BOM' if encoding.bom else ''}"
    return _Side(what, encoding.decode(data[len(encoding.bom) :], "backslashreplace"))


def _size(entry: Entry | None) -> str:
    return f", {count(entry.size, 'byte')}" if entry and entry.kind in ("file", "large") else ""


def _tame(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        # Not in the middle of a word, which may be a key that only its whole would get hidden.
        kept = line[: _LONGEST_LINE - 300] + line[_LONGEST_LINE - 300 : _LONGEST_LINE].rstrip(_WORD)
        kept = kept if len(kept) > _LONGEST_LINE - 300 else line[:_LONGEST_LINE]
        line = f"{kept}[… {len(line) - len(kept):,} more characters]\n"
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], line)


_CUT = "[… the rest of this file's diff is left out …]\n"


def _bounded(lines: Iterable[str], limit: int) -> str:
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        if (length := length + len(line)) > limit:
            head = "".join(kept)[: max(0, limit - len(_CUT))]
            return head[: head.rfind("\n") + 1] + _CUT
    return "".join(kept)
