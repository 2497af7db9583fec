"""Makes a run's folder and the beginning of its log."""

import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice

from workbench.client.processes.link import Link
from workbench.core.config import KEY_VARIABLES, Models
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.events import Event, Record
from workbench.core.fold import fold, fold_all
from workbench.core.redaction import cleaned
from workbench.core.state import State
from workbench.core.summary import summarise
from workbench.store import keys


def known_keys(link: Link, models: Models) -> list[str]:
    """Those to keep out of the log. Raises BadInput for a model that needs a key and has none."""
    from workbench.agents.registry import key_provider

    known = list(link.keys.values())
    for model in models.all():
        provider = key_provider(model)
        if provider and (key := keys.find(provider, model.base_url, link.keys)):
            known.append(key)
        elif provider and not model.base_url and not model.agent:  # an agent may be logged in
            variable = KEY_VARIABLES[model.provider]
            raise BadInput(f"There is no key for {model.id}. Set {variable}, or save one in the window's settings.")
    return known


def by_the_person(state: State | None, events: Sequence[Event], hidden: Sequence[str]) -> list[Record]:
    """One commit, to follow `state`."""
    now, records = time.time(), []
    for place, event in enumerate(events, 1):
        record = Record(state.seq + 1 if state else 1, now, 0, cleaned(event, hidden), "person")
        state = fold(state, record)
        records.append(replace(record, round=state.round, more=place < len(events)))
    return records


@contextmanager
def new_run(link: Link) -> Iterator[str]:
    """Its id. After a failure nothing is left of it."""
    link.control.require_usable()
    link.home.create()
    run_id = secrets.token_hex(4)
    folder = link.home.run(run_id)
    try:
        folder.mkdir(mode=0o700)
    except OSError as error:
        raise WorkbenchError(f"Cannot make {folder}: {error.strerror}.") from error
    try:
        link.home.draft_mark(run_id).touch(mode=0o600)
        yield run_id
        link.home.draft_mark(run_id).unlink(missing_ok=True)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def write_log(link: Link, run_id: str, records: Iterable[Record], *, listed: bool = True) -> None:
    """The run is listed only once all of them are there."""
    from workbench.store.log.writer import CHECKPOINT_EVERY, LogWriter

    state, rest = None, iter(records)
    with closing(LogWriter(link.home.log(run_id))) as writer:
        while page := list(islice(rest, CHECKPOINT_EVERY)):
            writer.append(page, state := fold_all(page, state))
    assert state
    if listed:
        link.home.draft_mark(run_id).unlink(missing_ok=True)
        link.control.index(summarise(run_id, state))
