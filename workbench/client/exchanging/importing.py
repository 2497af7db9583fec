"""Brings another tool's trajectory in as a run that can be read."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from workbench.client.exchanging.bundles import is_bundle, open_bundle
from workbench.client.exchanging.redacting import own_secrets
from workbench.client.processes.link import Link
from workbench.client.starting.copying import Progress
from workbench.client.starting.founding import new_run, write_log
from workbench.core.errors import BadInput
from workbench.core.events import BUNDLE, Record, RunImported
from workbench.core.text import one_line
from workbench.exchange.importing import accounts, formats
from workbench.exchange.importing.recording import Recorder
from workbench.exchange.importing.source import Source
from workbench.exchange.redacting import Redactor
from workbench.store.input_files import typed_path
from workbench.store.objects import ObjectStore

_MOST_LISTED = 20


@dataclass(frozen=True)
class Imported:
    run_id: str
    format: str
    notes: tuple[str, ...] = ()  # what the source lacks
    warnings: tuple[str, ...] = ()  # what was skipped


def import_run(
    link: Link, path: str | Path, progress: Progress | None = None, *, format: str | None = None
) -> Imported:
    """Raises BadInput, having made nothing, if it is broken. `progress` counts events, and may raise to call it off."""
    path, format = located(path), format and format.strip().lower()
    if format == BUNDLE or (format is None and is_bundle(path)):
        with closing(open_bundle(link, path, progress)) as run:
            came = run.state().imported
        assert came
        return Imported(run.id, BUNDLE, (came.outcome, *came.notes))
    source, hide = Source(path), Redactor(own_secrets(link)).value
    try:
        name, transcript = formats.read(source, format)
    except BadInput as error:
        raise BadInput(hide(str(error))) from None
    transcript, rests = hide(transcript), dict[int, accounts.Rest]()
    accounts.settle(transcript, rests)
    imported = RunImported(
        format=name,
        source=hide(source.path.name),
        agent=one_line(transcript.agent),
        folder=one_line(transcript.folder, 500),
        notes=_listed(hide([*accounts.lacks(transcript), *source.notes])),
        warnings=_listed(hide(source.warnings)),
    )
    objects = ObjectStore(link.home.objects)
    try:
        with new_run(link) as run_id:
            records = Recorder(transcript, rests, objects.put, time.time()).records(
                imported, formats.FORMATS[name].title
            )
            objects.flush()
            write_log(link, run_id, _counted(records, progress))
    finally:
        objects.leases.release()
    return Imported(run_id, name, imported.notes, imported.warnings)


def located(path: str | Path) -> Path:
    found = typed_path(path)
    if not str(path).strip() or not os.path.exists(found):
        raise BadInput(f"There is no file or folder {str(path)!r}.")
    return found


def _listed(lines: Sequence[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(lines))
    more = len(distinct) - _MOST_LISTED
    return (*distinct[:_MOST_LISTED], f"And {more:,} more.") if more > 1 else distinct


def _counted(records: Sequence[Record], progress: Progress | None) -> Iterator[Record]:
    for record in records:
        if progress and (record.seq % 64 == 0 or record.seq == len(records)):
            progress(record.seq, len(records))
        yield record
