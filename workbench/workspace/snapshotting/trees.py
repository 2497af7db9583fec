"""The stored form of a folder: a sorted list of entries, whose subfolders are trees too.

A tree holds no times, so equal files give an equal ref, whenever and wherever they were written.
"""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from workbench.core.inputs.encoding import decode
from workbench.store.objects import MissingObject, ObjectStore

_HEADER = b"tree 1\n"
LARGEST_TEXT = 4_000_000

Kind = Literal[
    "file",  # `ref` names its bytes
    "folder",  # `ref` names its tree
    "link",  # `ref` is its target
    "large",  # too large to store; `ref` is a fingerprint of its status
    "unread",  # a file or folder that could not be read; `ref` is a fingerprint of its status
    "rebuildable",  # a folder that is left out on purpose
    "withheld",  # a file or folder that a bundle left out; `ref` tells its versions apart
]
# The kinds that a tree only names, each with the reason.
UNHELD: dict[Kind, str] = {
    "large": "too large to store",
    "unread": "unreadable",
    "rebuildable": "a rebuildable folder",
    "withheld": "left out of the bundle, since it may hold secrets",
}


class Entry(NamedTuple):
    kind: Kind
    mode: int = 0
    size: int = 0
    ref: str = ""


def encode_tree(entries: Mapping[str, Entry]) -> bytes:
    rows = [(name, *entries[name]) for name in sorted(entries)]
    return _HEADER + json.dumps(rows, separators=(",", ":")).encode()


def decode_tree(data: bytes) -> dict[str, Entry] | None:
    """None if it is no tree. Its names are not checked."""
    try:
        rows = json.loads(data[len(_HEADER) :])
        return {row[0]: Entry(*row[1:]) for row in rows} if data.startswith(_HEADER) else None
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def read_tree(objects: ObjectStore, tree: str) -> dict[str, Entry]:
    """By name, in order. Names are checked, since restoring a tree turns them into paths."""
    entries = decode_tree(objects.get(tree))
    if entries is None or any(not isinstance(name, str) or name in ("", ".", "..") or "/" in name for name in entries):
        raise MissingObject(f"{tree} is not a snapshot.")
    return entries


def children(objects: ObjectStore, entry: Entry | None) -> dict[str, Entry]:
    return read_tree(objects, entry.ref) if entry and entry.kind == "folder" else {}


def walk(objects: ObjectStore, tree: str, prefix: str = "") -> Iterator[tuple[str, Entry]]:
    """Every entry with its path as the system spells it, a folder before what it holds."""
    for name, entry in read_tree(objects, tree).items():
        yield prefix + name, entry
        if entry.kind == "folder":
            yield from walk(objects, entry.ref, f"{prefix}{name}/")


def find(objects: ObjectStore, tree: str, path: str) -> Entry | None:
    """Follows no link. It takes a path as the system spells it, or as `shown` does."""
    entry: Entry | None = Entry("folder", ref=tree)
    for name in path.split("/"):
        if name not in ("", "."):
            entries = children(objects, entry)
            entry = entries.get(name) or next((entries[other] for other in entries if shown(other) == name), None)
    return entry


def read_file(objects: ObjectStore, tree: str, path: str) -> bytes | None:
    """None when the snapshot holds no such file. Links are followed while they stay inside the snapshot."""
    entry = _follow(objects, tree, path)
    return objects.get(entry.ref) if entry and entry.kind == "file" else None


def read_text(objects: ObjectStore, tree: str, path: str) -> str | None:
    """As `read_file`, and None too for a file that is binary or huge."""
    entry = _follow(objects, tree, path)
    return decode(objects.get(entry.ref)) if entry and entry.kind == "file" and entry.size <= LARGEST_TEXT else None


def leads_to_folder(objects: ObjectStore, tree: str, path: str) -> bool:
    entry = _follow(objects, tree, path)
    return entry is not None and entry.kind in ("folder", "rebuildable")


def links(objects: ObjectStore, tree: str, root: str) -> dict[str, str]:
    """By path: where each link leads, if that is inside the snapshot of the folder `root`."""
    found = {}
    for path, entry in walk(objects, tree):
        target = os.path.normpath(os.path.join(root, os.path.dirname(path), entry.ref)) if entry.kind == "link" else ""
        if target.startswith(root + os.sep):
            found[shown(path)] = shown(target[len(root) + 1 :].replace(os.sep, "/"))
    return found


def shown(path: str) -> str:
    """Fit for JSON: bytes that are not UTF-8 are spelled as \\xNN."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def label(path: str) -> str:
    """Fit for one line of a listing."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in shown(path))


def _follow(objects: ObjectStore, tree: str, path: str) -> Entry | None:
    trail, ahead, links = [Entry("folder", ref=tree)], path.split("/"), 0
    while ahead:
        name = ahead.pop(0)
        if trail[-1].kind != "folder" or (name == ".." and len(trail) == 1):
            return None
        if name == "..":
            trail.pop()
        elif name not in ("", "."):
            entry = find(objects, trail[-1].ref, name)
            if entry is None or (entry.kind == "link" and (entry.ref.startswith("/") or links == 40)):
                return None
            if entry.kind == "link":
                ahead, links = entry.ref.split("/") + ahead, links + 1
            else:
                trail.append(entry)
    return trail[-1]
