"""What a search looks through: the text of an event, and the labels that its filters match."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel

from workbench.core import events as e
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.messages import ToolCall

Facet = Literal["role", "tool", "outcome"]

# An intent's result says the same again, and a briefing repeats the goal and the facts in every round.
_REPEATS = (e.ModelRequested, e.ToolStarted, e.CheckStarted, e.TurnStarted, e.CallLocated, e.WorkerStarted, e.RulesRead)
_MACHINERY = frozenset(
    {"before", "tree", "surroundings", "output_ref", "images", "native", "call_id", "parameters", "type", "kind", "op"}
    | {"role", "purpose", "cause", "topic", "outcome", "change", "status", "id", "omitted", "always", "config"}
    | {"system_ref", "voice"}
)
_ROLES: dict[type[e.Event], str] = {
    e.WorkReported: "executor",
    **dict.fromkeys((e.VerdictReached, e.FactVerified), "auditor"),
    **dict.fromkeys((e.PlanEdited, e.ContractAssigned, e.CheckRetired, e.FinishProposed, e.QuestionAsked), "manager"),
}
_SUBJECTS = ("command", "path")  # of a call; they are found in its result
# Scripts that put no space between words are indexed a character at a time.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


class Labels(NamedTuple):
    role: str = ""
    tools: tuple[str, ...] = ()
    outcome: str = ""

    def tokens(self) -> str:
        pairs: list[tuple[Facet, str]] = [("role", self.role), ("outcome", self.outcome)]
        pairs += [("tool", tool) for tool in self.tools]
        return " ".join(token(facet, value) for facet, value in pairs if value)


def token(facet: Facet, value: str) -> str:
    """One word, whatever the value holds."""
    return facet[0] + value.lower().encode(errors="replace").hex()


def spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text).encode(errors="replace").decode()


def text_of(event: e.Event) -> str:
    match event:
        case e.RunCreated(config=config):
            return "\n".join((config.goal, *config.constraints))
        case e.ModelReplied():
            texts = (_arguments(block) if isinstance(block, ToolCall) else block.text for block in event.blocks)
            return "\n".join(filter(None, texts))
        case e.ToolFinished():
            if event.tool in ENDS_TURN and event.outcome == "ok":
                return ""
            return "\n".join(filter(None, (event.subject, event.text, *(change.path for change in event.changes))))
    return "" if isinstance(event, _REPEATS) else "\n".join(dict.fromkeys(_strings(event)))


def labels_of(record: e.Record) -> Labels:
    event = record.event
    role = "person" if record.author == "person" else getattr(event, "role", None) or _ROLES.get(type(event), "")
    match event:
        case e.ToolFinished():
            return Labels(role, (event.tool,), event.outcome)
        case e.ModelReplied():
            return Labels(role, tuple(block.name for block in event.blocks if isinstance(block, ToolCall)))
        case e.ModelFailed():
            return Labels(role, outcome="error")
        case e.CheckFinished():
            return Labels(role, ("check",), event.result.outcome)
        case e.VerdictReached():
            return Labels(role, outcome="passed" if event.verdict.passed else "failed")
        case e.VerdictImported():
            return Labels("auditor", outcome="passed" if event.passed else "failed")
        case e.FactBroken():
            return Labels(role, outcome="failed")
        case e.GateOpened(gate=gate):
            return Labels(gate.role or "", (gate.tool,) if gate.tool else ())
    return Labels(role)


def _arguments(call: ToolCall) -> str:
    if call.name in ENDS_TURN or call.name == "update_plan":  # each becomes an event of its own
        return ""
    rest = [value for name, value in call.arguments.items() if name not in _SUBJECTS]
    return "\n".join(_strings([*rest, call.broken]))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        if value:
            yield value
    elif isinstance(value, BaseModel):
        yield from _strings([item for name, item in value if name not in _MACHINERY])
    elif isinstance(value, dict):
        yield from _strings(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
