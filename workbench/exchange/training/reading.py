"""Walks a log once, and collects its turns."""

import hashlib
from collections.abc import Iterable

from workbench.core import events as e
from workbench.core.calling.indirection import USE_TOOL
from workbench.core.fold import fold
from workbench.core.gates import Gate
from workbench.core.history import REPLACED, History
from workbench.core.messages import Json, ToolMessage
from workbench.core.state import State
from workbench.exchange.training.outcomes import Outcomes
from workbench.exchange.training.steps import Context, Fault, Step, Turn
from workbench.exchange.training.threads import Threads

_FAULTS: dict[str, Fault] = {"invalid": "malformed", "denied": "refused", "skipped": "not_run", "unknown": "not_run"}


def read_turns(run: str, records: Iterable[e.Record], reward: float | None) -> list[Turn]:
    reader, outcomes = _Reader(run), Outcomes()
    state: State | None = None
    for record in records:
        state = fold(state, record)
        reader.add(record, state)
        if isinstance(record.event, e.TurnStarted):
            outcomes.open(reader.turns[-1])
        outcomes.add(record, state)
    outcomes.close(reward)
    return [turn for turn in reader.turns if turn.steps]


class _Reader:
    def __init__(self, run: str) -> None:
        self.turns: list[Turn] = []
        self._run, self._history, self._chain = run, History(), hashlib.blake2s(digest_size=16)
        self._sent: Context | None = None
        self._threads = Threads()
        self._ours = False  # an import has no worker
        self._gated: dict[str, tuple[Gate, Step, int]] = {}  # a deferred gate is answered turns later

    def add(self, record: e.Record, state: State) -> None:
        event = record.event
        self._chain.update(f"{record.seq} {record.at!r} {event.kind}\n".encode())
        if isinstance(event, e.TurnStarted | e.ModelReplied):  # imports may have equal times, or none
            self._chain.update(event.model_dump_json().encode())
        if isinstance(event, e.ModelReplied) and event.purpose == "turn" and self.turns:
            self._replied(record, event, state)
            return
        if self._ours:
            self._history.add(record)
        else:
            self._history = self._threads.add(record)
        match event:
            case e.WorkerStarted():
                self._ours = True
            case e.TurnStarted():
                self.turns.append(Turn(self._run, event.role, state.round))
                self._sent = None
            case e.ModelRequested(purpose="turn"):
                self._sent = self._context(state)
            case e.TurnNoted(topic="fork"):
                self.turns[-1].fork_notes.add(event.text)
            case e.GateAnswered() if event.gate in self._gated:
                _answered(*self._gated[event.gate], event)
            case _ if self.turns and self.turns[-1].steps:
                self._follow(self.turns[-1].steps[-1], record, state)

    def _context(self, state: State) -> Context:
        start = self._history.start
        assert start
        messages = self._history.messages(state.words())
        pictured = any(isinstance(message, ToolMessage) and message.images for message in messages)
        return Context(start.system_ref, start.tools_ref, messages, pictured or self._threads.pictured)

    def _replied(self, record: e.Record, event: e.ModelReplied, state: State) -> None:
        turn, context, self._sent = self.turns[-1], self._sent or self._context(state), None
        self._history.add(record)
        reply = self._history.steps[-1].reply  # with the ids that later requests give its calls
        assert reply
        step = Step(
            turn,
            record.seq,
            self._chain.hexdigest(),
            context,
            reply,
            state.config.workspace,
            scripted=state.config.scripted or event.model.startswith("scripted:"),
            imported=not self._ours,
            agent=self._ours and event.model.startswith("agent:"),
        )
        if event.stop not in ("end", "pause") or (self._ours and not step.calls):
            step.blame("malformed")
        turn.steps.append(step)

    def _follow(self, step: Step, record: e.Record, state: State) -> None:
        match event := record.event:
            case e.GateOpened(gate=gate) if gate.kind == "call" and state.turn:
                self._gated[gate.id] = gate, step, state.turn.queue[0].index
            case e.GateOpened(gate=gate) if gate.kind == "contract":
                if places := [place for place, call in enumerate(step.calls) if call.name == "assign"]:
                    self._gated[gate.id] = gate, step, places[0]
            case e.CallEdited():
                _edit(step, event.index, event.tool, event.arguments)
            case e.CallGuarded() if event.arguments is not None:
                step.blame("refused")
            case e.ResultReplaced():
                step.blame("replaced")
            case e.ToolFinished(outcome="skipped") if REPLACED in event.text:
                step.blame("replaced")
            case e.ToolFinished(outcome="skipped") if record.author == "person" and not record.more:
                step.denials[event.index] = ""  # skipped in the debugger, and the turn goes on
                step.blame("denied")
            case e.ToolFinished(role="manager", outcome="denied") if record.more:
                step.blame("not_run")  # the person changed the plan while it was deciding
            case e.ToolFinished() if event.outcome in _FAULTS:
                step.blame(_FAULTS[event.outcome])


def _answered(gate: Gate, step: Step, place: int, answer: e.GateAnswered) -> None:
    if answer.answer == "denied":
        step.denials[place] = answer.reason
        step.blame("denied")
    elif answer.answer == "approved" and answer.arguments is None:
        step.approved.add(place)
    elif answer.answer == "approved" and answer.arguments is not None:
        node = step.calls[place].arguments.get("node") if gate.kind == "contract" else None  # it cannot be edited
        _edit(step, place, gate.tool or "assign", answer.arguments | ({"node": node} if node else {}))


def _edit(step: Step, place: int, tool: str, arguments: Json) -> None:
    call = step.calls[place]
    wrapped = call.name == USE_TOOL and tool != USE_TOOL  # the person saw the call that it names
    step.edits[place] = call.arguments | {"arguments": arguments} if wrapped else arguments
    step.blame("edited")
