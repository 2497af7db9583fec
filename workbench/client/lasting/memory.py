"""Memory across runs, for a person to read and correct."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from workbench.client.workbench import Workbench
from workbench.core import events as e
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.text import printable
from workbench.memory.finding import Finder, Found
from workbench.memory.items import LIVE, USER, Item, Kind, Status, Use
from workbench.memory.learning import catch_up
from workbench.memory.revision import Revision, revising
from workbench.store.input_files import typed_path
from workbench.store.log.reader import LogReader

MOST_USES = 50
_BATCH, _BREATHER = 250, 0.15  # items and seconds: workers need the control database during a long import


def scope_of(folder: str | Path | None, *, must_exist: bool = True) -> str:
    """None is the user's own scope."""
    if folder is None:
        return USER
    try:
        path = typed_path(folder).resolve()
        if str(path) == printable(str(path)) and str(folder).strip() and (path.is_dir() or not must_exist):
            return str(path)
    except (OSError, ValueError, RuntimeError):
        pass
    raise BadInput(f"There is no folder {str(folder)!r}.")


class Memories:
    """Its methods block. No scopes or statuses means all of them. An agent's command can change nothing."""

    def __init__(self, workbench: Workbench) -> None:
        self._link, self._home, self._finder = workbench.link, workbench.home, Finder(workbench.home)
        self._shelf = self._finder.shelf

    def items(self, scopes: Sequence[str] = (), statuses: Sequence[Status] = LIVE) -> list[Item]:
        """Proposals first, then what is pinned, then the newest."""
        catch_up(self._home)
        found = self._shelf.items(scopes, statuses)
        return sorted(found, key=lambda item: (item.status != "proposed", not item.pinned, not item.live))

    def search(self, text: str, scopes: Sequence[str] = (), statuses: Sequence[Status] = LIVE) -> Found:
        catch_up(self._home)
        return self._finder.find(printable(text), scopes, statuses)

    def waiting(self) -> int:
        catch_up(self._home)
        return self._shelf.count(statuses=["proposed"])

    def scopes(self) -> list[str]:
        """Those that hold anything."""
        return [scope for (scope,) in self._shelf.query("SELECT DISTINCT scope FROM memories ORDER BY scope")]

    def stamp(self) -> object:
        """Differs after any change."""
        return self._shelf.stamp()

    def get(self, item: int) -> Item:
        return self._shelf.need(item)

    def uses(self, item: int) -> list[Use]:
        """The latest turns that were told of it, each with its model calls. A deleted run has none."""
        return [use.model_copy(update={"calls": self._calls(use)}) for use in self._shelf.uses(item)[:MOST_USES]]

    def automatic(self) -> list[str]:
        return self._shelf.automatic()

    def set_automatic(self, scope: str, on: bool) -> None:
        """For later proposals. Those that wait go on waiting."""
        catch_up(self._home)
        with self._revising() as revision:
            revision.set_automatic(scope, on)

    def add(
        self, text: str, scope: str, kind: Kind = "lesson", *, name: str = "", body: str = "", pinned: bool = False
    ) -> Item:
        """A person's own words need no approval."""
        with self._revising() as revision:
            item = revision.approve(revision.propose(Item(kind=kind, scope=scope, text=text, name=name, body=body)).id)
            return revision.edit(item.but(text=text, pinned=pinned or item.pinned))

    def edit(
        self,
        item: int,
        *,
        text: str | None = None,
        scope: str | None = None,
        name: str | None = None,
        body: str | None = None,
    ) -> Item:
        """None leaves a part as it is."""
        given = {"text": text, "scope": scope, "name": name, "body": body}
        with self._revising() as revision:
            return revision.edit(revision.need(item).but(**{k: v for k, v in given.items() if v is not None}))

    def pin(self, item: int, on: bool = True) -> Item:
        with self._revising() as revision:
            if (found := revision.need(item)).status != "approved" and on:
                raise BadInput(f"Item {item} is {found.status}. Approve it first.")
            return revision.edit(found.but(pinned=on))

    def approve(self, *items: int) -> list[Item]:
        """Also brings back what was rejected, retracted or superseded."""
        with self._revising() as revision:
            return [revision.approve(item) for item in items]

    def settle(self, item: int, *, keep_both: bool) -> Item:
        """Approves it, and ends its contradictions: the others are superseded, or stay as they are."""
        with self._revising() as revision:
            for other in revision.approve(item).conflicts if not keep_both else ():
                revision.end(other, "superseded", f"You chose {item} over it.")
            return revision.reconcile(item)

    def reject(self, *items: int, reason: str = "") -> list[Item]:
        return self._end(items, "proposed", "rejected", reason)

    def retract(self, *items: int, reason: str = "") -> list[Item]:
        return self._end(items, "approved", "retracted", reason)

    def export(self, path: str | Path, scopes: Sequence[str] = ()) -> int:
        """Returns how many items it wrote."""
        from workbench.client.lasting.memory_files import write_items

        write_items(typed_path(path), items := self.items(scopes, ()))
        return len(items)

    def import_file(self, path: str | Path, scope: str | None = None, *, approve: bool = False) -> tuple[int, int]:
        """A broken file is refused whole. Returns how many items were new, and how many were known.

        They wait as proposals, unless `approve`, with which an export's items keep their status.
        """
        from workbench.client.lasting.memory_files import read_items

        items = read_items(typed_path(path), scope)
        new = 0
        for start in range(0, len(items), _BATCH):
            time.sleep(_BREATHER if start else 0)
            with self._revising() as revision:
                before = revision.count()
                for item in items[start : start + _BATCH]:
                    stored = revision.propose(item.but(pinned=False)) if item.live else revision.keep(item)
                    if approve and item.status == "approved" and stored.status == "proposed":
                        revision.edit(revision.approve(stored.id).but(pinned=item.pinned))
                new += revision.count() - before
        return new, len(items) - new

    def _end(self, items: Sequence[int], now: Status, then: Status, reason: str) -> list[Item]:
        with self._revising() as revision:
            for item in map(revision.need, items):
                if item.status not in (now, then):
                    raise BadInput(f"Item {item.id} is {item.status}, and only what is {now} can be {then}.")
            return [revision.end(item, then, printable(reason).strip()) for item in items]

    @contextmanager
    def _revising(self) -> Iterator[Revision]:
        self._link.refuse_agents()
        with revising(self._home) as revision:
            yield revision

    def _calls(self, use: Use) -> tuple[int, ...]:
        with suppress(WorkbenchError), closing(LogReader(self._home.log(use.run))) as log:
            after = log.after(use.seq, 1, kinds=[e.TurnStarted.kind, e.TurnEnded.kind])
            end = after[0].seq if after else log.last_seq()
            return tuple(record.seq for record in log.records(use.seq, kinds=[e.ModelRequested.kind], through=end))
        return ()
