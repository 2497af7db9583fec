"""What a model call was sent, put together again from the log by the code that sent it."""

from dataclasses import dataclass, replace

from workbench.client.history import past
from workbench.client.history.context_parts import Group, Part, compared, parts_of, weighed
from workbench.client.history.imported_context import imported_request
from workbench.client.run import Run
from workbench.core import events as e
from workbench.core.config import ModelChoice
from workbench.core.deciding import sizes
from workbench.core.history import History
from workbench.core.messages import Json, Request
from workbench.core.money import Usage
from workbench.core.state import State
from workbench.core.text import count

_TURNS_BACK = 50  # in which to look for the role's call before
_NEAR = 64  # only a person's commands come between a request and its reply


@dataclass(frozen=True)
class Sent:
    seq: int  # of the `model_requested` event
    intent: e.ModelRequested
    model: ModelChoice
    request: Request
    usage: Usage | None  # as the provider counted; None if it did not, or has not yet
    parts: list[Part]
    previous: int | None  # the same role's call before
    removed: list[Part]
    imported: bool = False  # then it is put together from a transcript, and is not the request itself

    @property
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)

    def by_group(self) -> dict[Group, int]:
        groups: dict[Group, int] = {}
        for part in self.parts:
            groups[part.group] = groups.get(part.group, 0) + part.tokens
        return groups

    def token_words(self) -> str:
        if self.imported:
            counted = f" The source counts {self.usage.input_tokens:,} for the whole request." if self.usage else ""
            return (
                "Imported: these are the messages that its transcript shows, not the request as it was sent. "
                f"About {count(self.tokens, 'token')}, estimated by size.{counted}"
            )
        if self.usage is None:
            return f"About {count(self.tokens, 'token')}, estimated by size: the provider gave no count."
        return (
            f"{count(self.tokens, 'token')} by the provider's count, {self.usage.cached_tokens:,} cached. "
            "The parts are estimates, scaled to that count."
        )

    def change_words(self) -> str:
        if self.previous is None:
            return f"The {self.intent.role}'s first call."
        changes = [part.change for part in (*self.parts, *self.removed)]
        counts = [f"{changes.count(change)} {change}" for change in ("new", "changed", "removed") if change in changes]
        return f"Since the {self.intent.role}'s call at event {self.previous:,}: {', '.join(counts) or 'no change'}."


def context_sent(run: Run, at: int) -> Sent | None:
    """Of the latest model call up to that event."""
    if (record := past.latest(run, e.ModelRequested, at)) is None:
        return None
    intent = record.event
    assert isinstance(intent, e.ModelRequested)
    rebuilder, earlier = _Rebuilder(run), list[Part]()
    if previous := _call_before(run, record.seq, intent):
        old_request, _, old_turn = rebuilder.request(previous)
        earlier = list(parts_of(old_request, old_turn))
    request, model, turn = rebuilder.request(record)
    usage, parts = _counted(run, record.seq), list(parts_of(request, turn))
    imported = run.state().foreign_record
    total = usage.input_tokens if usage and not imported else sum(part.size for part in parts) // sizes.BYTES_PER_TOKEN
    if imported:
        parts = [replace(part, title="First message") if part.key == "briefing" else part for part in parts]
    parts, removed = compared(weighed(parts, total), earlier)
    return Sent(record.seq, intent, model, request, usage, parts, previous.seq if previous else None, removed, imported)


def wire_body(run: Run, sent: Sent) -> Json | None:
    """None for a scripted model, which has no wire, and for an agent, which makes its own requests."""
    from workbench.providers.bodies import first_body

    return None if not sent.model.has_wire else first_body(sent.model, sent.request, run.objects.get)


class _Rebuilder:
    """Asked in the order of the log, it goes on from the request before."""

    def __init__(self, run: Run) -> None:
        self._run, self._history, self._turn = run, History(), 0
        self._state: State | None = None

    def request(self, record: e.Record) -> tuple[Request, ModelChoice, int]:
        from workbench.engine.model_calls import build_request

        run, before, intent = self._run, self._state, record.event
        assert isinstance(intent, e.ModelRequested)
        state = self._state = run.log.state(record.seq, before)
        if state.foreign_record:
            request, first = imported_request(run, record)
            return request, ModelChoice(provider="agent", name=intent.model), first
        turn = state.turn.id if state.turn else record.seq  # a summary of the past is made between turns
        if before and turn == self._turn:
            for each in run.log.records(before.seq, through=record.seq):
                self._history.add(each)
        else:
            self._history, self._turn = History.of(run.log.records(turn - 1, through=record.seq)), turn
        model = state.config.models.executor if intent.purpose == "search" else state.model(intent.role)
        return build_request(state, self._history, run.objects, intent), model, turn


def _counted(run: Run, seq: int) -> Usage | None:
    for record in run.log.after(seq, _NEAR):
        if isinstance(event := record.event, e.Billed):
            return event.usage if event.usage.input_tokens and not event.estimated else None
    return None


def _call_before(run: Run, seq: int, intent: e.ModelRequested) -> e.Record | None:
    for _ in range(_TURNS_BACK):
        if (record := past.latest(run, e.ModelRequested, seq - 1)) is None:
            break
        event = record.event
        assert isinstance(event, e.ModelRequested)
        if (event.role, event.purpose) == (intent.role, intent.purpose):
            return record
        turn = past.latest(run, e.TurnStarted, record.seq) if event.role != intent.role else None
        seq = (turn or record).seq
    return None
