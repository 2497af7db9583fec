"""What a model call of another tool saw, as far as its transcript shows."""

import json

from workbench.client.history import past
from workbench.client.run import Run
from workbench.core import events as e
from workbench.core.history import History
from workbench.core.messages import Message, Request, ToolSpec, UserMessage


def imported_request(run: Run, record: e.Record) -> tuple[Request, int]:
    """And the start of its context's first turn. A context may have many, with sub-agents' turns between them."""
    intent = record.event
    turn = run.log.state(record.seq).turn
    starts = [turn.id] if turn else []
    while (
        isinstance(mark := past.record(run, starts[0] - 1).event, e.TurnImported)
        and 0 < (mark.continues or 0) < starts[0]
    ):
        starts.insert(0, mark.continues or 0)
    messages = [message for start in starts for message in _messages(run, start, record.seq)]
    opened = past.record(run, starts[-1]).event
    assert isinstance(opened, e.TurnStarted) and isinstance(intent, e.ModelRequested)
    tools = tuple(ToolSpec.model_validate(spec) for spec in json.loads(run.objects.get(opened.tools_ref)))
    system = run.objects.get(opened.system_ref).decode()
    return Request(system, tuple(messages), tools, 0, role=intent.role, round=record.round), starts[0]


def _messages(run: Run, start: int, through: int) -> list[Message]:
    """Of one turn, with what was said just before it."""
    ended = past.latest(run, e.TurnEnded, start)
    history, before = History(), list[str]()
    for record in run.log.records(ended.seq if ended else 0, through=through):
        event = record.event
        if isinstance(event, e.TurnEnded):
            break
        if not isinstance(event, e.MessageImported):
            history.add(record)
        elif event.voice in ("user", "system") and history.start:
            told = e.TurnNoted(role=history.start.role, topic="wake", text=event.text)
            history.add(e.Record(record.seq, record.at, record.round, told))
        elif event.voice in ("user", "system"):
            before.append(event.text)
    before += [] if history.opening in ("", *before) else [history.opening]
    return [*map(UserMessage, before), *history.messages({})[1:]]
