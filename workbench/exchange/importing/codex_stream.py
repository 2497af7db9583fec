"""The output of `codex exec --json`, which tells of finished steps and not of model calls."""

import json
from collections.abc import Iterable

from workbench.core.messages import Json
from workbench.core.money import Usage
from workbench.core.results import Outcome
from workbench.exchange.importing import codex_shapes as shapes
from workbench.exchange.importing.source import Source, checked
from workbench.exchange.importing.transcript import Call, Content, Reply, Result, Said, Thread

_OUTPUTS = ("result", "error", "agents_states")
_MACHINERY = ("id", "type", "status", "server", "tool", "sender_thread_id", *_OUTPUTS)


def is_theirs(record: Json) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def thread(source: Source, lines: Iterable[tuple[str, Json]]) -> Thread:
    source.notes.append("Codex's output does not mark model calls or hold sub-agents: one is shown for each tool call.")
    made, running = Thread(), dict[str, Call]()
    for place, record in lines:
        kind = record.get("type")
        if kind == "turn.completed" and (counts := checked(shapes.TurnLine, record, place).usage):
            made.usage = (made.usage or Usage()) + counts.usage
        elif kind in ("error", "turn.failed"):
            error = record.get("error")
            why = (error if isinstance(error, dict) else record).get("message")
            made.items.append(Said("note", Content(str(why or "")), "Codex reports an error"))
        elif kind in ("item.started", "item.completed"):
            step, done = checked(shapes.StepLine, record, place).item, kind == "item.completed"
            if step.type not in ("reasoning", "agent_message", "error"):
                if not (call := running.pop(step.id, None)):
                    _reply(made).calls.append(call := Call(step.id, _name(step), {}))
                _fill(call, step, record["item"], done)
                running |= {} if done else {step.id: call}
            elif done and step.type == "error":
                made.items.append(Said("note", Content(step.message), "Codex reports an error"))
            elif done:
                reply, field = _reply(made), "thinking" if step.type == "reasoning" else "text"
                setattr(reply, field, "\n\n".join(filter(None, (getattr(reply, field), step.text))))
    return made


def _reply(made: Thread) -> Reply:
    last = made.items[-1] if made.items else None
    if not isinstance(last, Reply) or last.calls:
        made.items.append(last := Reply())
    return last


def _name(step: shapes.Step) -> str:
    if step.type == "command_execution":
        return "shell"
    return f"mcp__{step.server}__{step.tool}" if step.server else step.tool or step.type


def _fill(call: Call, step: shapes.Step, raw: Json, done: bool) -> None:
    given = {name: value for name, value in raw.items() if name not in _MACHINERY and value is not None}
    if isinstance(raw.get("arguments"), dict):
        given = raw["arguments"]
    call.arguments = {"command": step.command} if step.command else given
    if done:
        outputs = (json.dumps(raw[name], ensure_ascii=False) for name in _OUTPUTS if raw.get(name))
        content, failed = Content(step.aggregated_output or "\n".join(outputs)), step.status == "failed"
        outcome: Outcome = "denied" if step.status == "declined" else "error" if failed or step.exit_code else "ok"
        call.result = Result(content, outcome, exit_code=step.exit_code)
