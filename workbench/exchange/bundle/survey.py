"""A first look at a run's objects: how many there are, and the secrets in its credential files."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from workbench.core.events import Record
from workbench.exchange import credentials
from workbench.exchange.bundle.refs import named
from workbench.store.objects import MissingObject, ObjectStore
from workbench.workspace.snapshotting.trees import Entry, read_tree


@dataclass
class Survey:
    events: int = 0
    objects: set[str] = field(default_factory=set)
    secrets: set[str] = field(default_factory=set)  # an agent may have printed them


def is_withheld(name: str, entry: Entry) -> bool:
    if entry.kind == "folder":
        return name in credentials.FOLDERS
    return entry.kind == "file" and entry.size > 0 and credentials.holds_credentials(name)


def survey(objects: ObjectStore, records: Iterable[Record], alive: Callable[[], None]) -> Survey:
    """`alive` is called often, and may raise. What is gone from the store is passed over."""
    found, walked, searched = Survey(), set[tuple[str, bool]](), set[tuple[str, str]]()

    def walk(tree: str, private: bool) -> None:
        if (tree, private) in walked:
            return
        walked.add((tree, private))
        alive()
        with suppress(MissingObject):
            for name, entry in read_tree(objects, tree).items():
                hidden = private or is_withheld(name, entry)
                if entry.kind == "folder":
                    walk(entry.ref, hidden)
                elif entry.kind == "file":
                    see(name, entry, hidden)

    def see(name: str, file: Entry, hidden: bool) -> None:
        if not hidden:
            found.objects.add(file.ref)
        likely = hidden or credentials.may_hold_credentials(name)
        if likely and file.size <= credentials.LARGEST and (name, file.ref) not in searched:
            searched.add((name, file.ref))
            with suppress(MissingObject):
                found.secrets |= credentials.secrets_in(name, objects.get(file.ref))

    for record in records:
        found.events += 1
        alive()
        for kind, ref in named(record.event):
            if kind == "tree":
                walk(ref, False)
            else:
                found.objects.add(ref)
    return found
