"""A run's objects without their secrets. A changed file changes each tree above it, so all refs are given anew."""

import hashlib
from collections.abc import Callable

from workbench.core.inputs.encoding import detect
from workbench.core.text import count, one_line
from workbench.exchange.bundle.refs import Kind
from workbench.exchange.bundle.survey import is_withheld
from workbench.exchange.redacting import Redactor
from workbench.store.objects import ObjectStore
from workbench.workspace.snapshotting.trees import Entry, encode_tree, label, read_tree

_MOST_NAMED = 12


class Scrubber:
    """One object is in memory at a time. `keep` gets each new ref with its bytes, once."""

    def __init__(
        self, objects: ObjectStore, redactor: Redactor, keep: Callable[[str, bytes], None], step: Callable[[], None]
    ) -> None:
        self._objects, self._redactor, self._keep, self._step = objects, redactor, keep, step
        self._known = [secret.encode(errors="replace") for secret in redactor.secrets]
        self._trees: dict[str, str] = {}
        self._blobs: dict[str, str] = {}
        self._files: dict[str, tuple[str, int] | None] = {}  # None: it cannot be redacted
        self._versions: dict[str, int] = {}
        self._kept: set[str] = set()
        self._withheld: set[str] = set()
        self._redacted: set[str] = set()
        self._has_git = False

    def ref(self, kind: Kind, ref: str) -> str:
        if kind == "tree":
            return self._tree(ref, "")
        if ref not in self._blobs:
            self._blobs[ref] = self._put(self._redactor.data(self._objects.get(ref)))
            self._step()
        return self._blobs[ref]

    def notes(self) -> list[str]:
        notes = [f"Left out, since they may hold secrets: {_listed(self._withheld)}."] if self._withheld else []
        notes += [f"Secrets were redacted in: {_listed(self._redacted)}."] if self._redacted else []
        return (
            notes + ["It holds the git history, which is compressed and was not searched for secrets."] * self._has_git
        )

    def _tree(self, tree: str, prefix: str) -> str:
        if tree not in self._trees:
            entries = {}
            for name, entry in read_tree(self._objects, tree).items():
                shown = self._redactor.text(name)
                entries[shown] = self._entry(name, entry, prefix + shown)
            self._trees[tree] = self._put(encode_tree(entries))
        return self._trees[tree]

    def _entry(self, name: str, entry: Entry, path: str) -> Entry:
        if entry.kind == "withheld" or is_withheld(name, entry):
            return self._withhold(entry, path)
        if entry.kind == "folder":
            self._has_git |= name == ".git"
            return entry._replace(ref=self._tree(entry.ref, f"{path}/"))
        if entry.kind != "file":
            return entry._replace(ref=self._redactor.text(entry.ref))
        if entry.ref not in self._files:
            data = self._clean(self._objects.get(entry.ref))
            self._files[entry.ref] = None if data is None else (self._put(data), len(data))
            self._step()
        if (stored := self._files[entry.ref]) is None:
            return self._withhold(entry, path)
        if stored[0] != entry.ref:
            self._redacted.add(path)
        return entry._replace(ref=stored[0], size=stored[1])

    def _withhold(self, entry: Entry, path: str) -> Entry:
        """Versions are numbered, so that a change still shows. A digest would let a short secret be guessed."""
        self._withheld.add(path)
        return Entry("withheld", entry.mode, ref=str(self._versions.setdefault(entry.ref, len(self._versions))))

    def _clean(self, data: bytes) -> bytes | None:
        if (encoding := detect(data)) is None:  # another length would break a binary file
            return None if any(secret in data for secret in self._known) else data
        if not encoding.name.startswith(("UTF-16", "UTF-32")):
            return self._redactor.data(data)
        text = encoding.decode(data[len(encoding.bom) :])
        return encoding.bom + encoding.encode(self._redactor.text(text))

    def _put(self, data: bytes) -> str:
        if (ref := hashlib.sha256(data).hexdigest()) not in self._kept:
            self._kept.add(ref)
            self._keep(ref, data)
        return ref


def _listed(paths: set[str]) -> str:
    names = ", ".join(one_line(label(path), 120) for path in sorted(paths)[:_MOST_NAMED])
    return names + (f" and {count(len(paths) - _MOST_NAMED, 'other file')}" if len(paths) > _MOST_NAMED else "")
