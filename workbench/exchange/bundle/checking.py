"""Checks all of a bundle, before anything of it is stored."""

import os
from collections.abc import Callable
from typing import NamedTuple, get_args

from workbench.core.fold import fold
from workbench.core.state import State
from workbench.core.summary import summarise
from workbench.core.text import one_line
from workbench.exchange.bundle import layout
from workbench.exchange.bundle.archive import Archive
from workbench.exchange.bundle.refs import named
from workbench.workspace.snapshotting.scan import DEEPEST
from workbench.workspace.snapshotting.trees import Entry, Kind, decode_tree, encode_tree

_KINDS = get_args(Kind)
_LONGEST_NAME, _LONGEST_LINK = 1024, 4096


class Contents(NamedTuple):
    state: State
    objects: list[str]  # those that the run names; any other is ignored


class _Extent(NamedTuple):
    """Of a tree once it is written out. A few trees that name each other many times can stand for very many files."""

    entries: int
    size: int
    depth: int


def check_run(archive: Archive, step: Callable[[], None]) -> Contents:
    """The events and the snapshots. An object must be in the bundle even if the home has it, or it could be stolen."""
    trees, state = _Trees(archive), None
    for record in archive.records():
        try:
            state = fold(state, record)
        except Exception as error:  # a changed log can break any assumption
            cause = one_line(str(error) or repr(error), 200)
            raise archive.refuse(f"event {record.seq} cannot follow the earlier ones ({cause})") from None
        if not os.path.isabs(state.config.workspace) or "\0" in state.config.workspace:
            raise archive.refuse(f"event {record.seq} names a workspace that is no full path")
        for kind, ref in named(record.event):
            archive.size(ref, f"event {record.seq}")
            trees.objects.add(ref)
            if kind == "tree":
                trees.check(ref, f"the snapshot of event {record.seq}")
        step()
    assert state
    try:
        summarise("", state)
    except Exception as error:
        raise archive.refuse(f"its events add up to no run ({one_line(repr(error), 200)})") from None
    return Contents(state, sorted(trees.objects))


class _Trees:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._extents: dict[str, _Extent] = {}
        self.objects: set[str] = set()

    def check(self, tree: str, where: str, depth: int = 0) -> _Extent:
        if depth <= DEEPEST + 1 and tree not in self._extents:
            self._extents[tree] = self._measure(tree, where, depth)
        if depth > DEEPEST + 1 or depth + (extent := self._extents[tree]).depth > DEEPEST + 1:
            raise self._archive.refuse(f"{where} is nested more than {DEEPEST} folders deep")
        if extent.entries > layout.MOST_ENTRIES or extent.size > layout.LARGEST_SNAPSHOT:
            most = f"{layout.MOST_ENTRIES:,} files or {layout.LARGEST_SNAPSHOT // 10**9} GB"
            raise self._archive.refuse(f"{where} would expand to more than {most}")
        return extent

    def _measure(self, tree: str, where: str, depth: int) -> _Extent:
        entries, size, deepest = 0, 0, 0
        for name, entry in self._read(tree, where).items():
            entries += 1
            if entry.kind == "folder":
                inner = self.check(entry.ref, where, depth + 1)
                entries, size, deepest = entries + inner.entries, size + inner.size, max(deepest, inner.depth + 1)
            elif entry.kind == "file":
                if self._archive.size(entry.ref, f"{name!r} in {where}") != entry.size:
                    raise self._archive.refuse(f"{where} gives {name!r} a wrong size")
                self.objects.add(entry.ref)
                size += entry.size
        return _Extent(entries, size, deepest)

    def _read(self, tree: str, where: str) -> dict[str, Entry]:
        if self._archive.size(tree, where) > layout.LARGEST_RECORD:
            raise self._archive.refuse(f"{where} lists a folder in more than {layout.LARGEST_RECORD >> 20} MB")
        self.objects.add(tree)
        data = b"".join(self._archive.chunks(tree))
        entries = decode_tree(data)
        for name, entry in entries.items() if entries else ():
            if not _is_name(name):
                raise self._archive.refuse(f"{where} holds {str(name)[:100]!r}, which is not a file's name")
            if not _is_entry(entry):
                raise self._archive.refuse(f"{where} has a damaged entry for {name!r}")
        if entries is None or encode_tree(entries) != data:
            raise self._archive.refuse(f"{where} is damaged: {tree} is no list of files")
        return entries


def _is_name(name: object) -> bool:
    return _is_path(name, _LONGEST_NAME) and name not in (".", "..") and "/" not in str(name)


def _is_entry(entry: Entry) -> bool:
    typed = entry.kind in _KINDS and (type(entry.mode), type(entry.size), type(entry.ref)) == (int, int, str)
    sound = typed and 0 <= entry.mode <= 0o7777 and entry.size >= 0
    return sound and (entry.kind != "link" or _is_path(entry.ref, _LONGEST_LINK))


def _is_path(text: object, longest: int) -> bool:
    try:
        return isinstance(text, str) and "\0" not in text and 0 < len(os.fsencode(text)) <= longest
    except UnicodeError:
        return False
