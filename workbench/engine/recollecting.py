"""A long-lived agent's own records: its desk in a briefing, and the tool that opens its past."""

import re

from pydantic import ValidationError

from workbench.api.journal import Journal
from workbench.core import clock
from workbench.core.calling import desk_tools
from workbench.core.calling.calls import finished, started
from workbench.core.calling.schema import explain
from workbench.core.deciding import remembering
from workbench.core.errors import BadInput
from workbench.core.events import MemorySummarised
from workbench.core.messages import Json, Role
from workbench.core.results import Outcome
from workbench.core.state import PendingCall, State
from workbench.core.text import excerpt
from workbench.engine.recorder import Recorder

_SHOWN, _HITS, _PAGE, _MOST_PAGES = 14_000, 20, 200, 25


def desk_overview(state: State, limit: int) -> str:
    lines = desk_tools.upcoming(state, state.at, state.at + 14 * clock.DAY, 12)
    lines = ["Calendar, for the next two weeks:", *(excerpt(line, 300) for line in lines)] if lines else []
    for drawer in ("notebook", "contacts"):
        if titles := [item.title for item in state.desk.values() if item.drawer == drawer]:
            lines.append(f"{drawer.capitalize()} ({len(titles)}), latest: {'; '.join(titles[:-21:-1])}")
    lines += [f"You are also woken on the schedule {line}" for line in state.config.triggers.schedules]
    lines += [f"You are also woken by changes to {path}" for path in state.config.triggers.watch]
    return excerpt("\n".join(lines), limit)


def open_memory(recorder: Recorder, journal: Journal, role: Role, pending: PendingCall) -> None:
    call = pending.call
    recorder.commit(started(role, call))
    outcome: Outcome = "ok"
    try:
        text = _recollected(recorder.state, journal, call.arguments)
    except BadInput as problem:
        outcome, text = "invalid", str(problem)
    recorder.commit(finished(role, pending, outcome, text))


def _recollected(state: State, journal: Journal, arguments: Json) -> str:
    try:
        asked = desk_tools.OpenMemory.model_validate(arguments)
    except ValidationError as error:
        raise BadInput(f"Wrong arguments: {explain(error)}.") from error
    if asked.id:
        number = re.fullmatch(r"m?([0-9]{1,15})", asked.id.lower())
        record = journal.record(int(number[1])) if number else None
        if record is None or not remembering.memory_of(record):
            raise BadInput(f"There is no entry {excerpt(asked.id, 40)!r}. Ids look like m412.")
        parts = record.event.parts if isinstance(record.event, MemorySummarised) else (record.seq,)
        found = [remembering.memory_of(part, whole=True) for part in filter(None, map(journal.record, parts))]
        return remembering.lines([memory for memory in found if memory], state.config.zone, _SHOWN)
    if not asked.query:
        raise BadInput("Give an `id` or a `query`.")
    found, before = [], state.seq
    for _ in range(_MOST_PAGES):  # the index holds every kind of event, and most are no entry of the past
        seqs = journal.search(asked.query, before, _PAGE)
        found += filter(None, (remembering.memory_of(r, whole=True) for r in filter(None, map(journal.record, seqs))))
        if len(seqs) < _PAGE or len(found) >= _HITS:
            break
        before = seqs[-1]
    hits = [memory for memory in found if memory][:_HITS][::-1]
    return remembering.lines(hits, state.config.zone, _SHOWN) or "Nothing in your past has all of those words."
