"""One call of an agent program in a LongHorizon-Harness round."""

import re
from pathlib import Path

from workbench.core.messages import Json, Role
from workbench.core.money import Usage
from workbench.exchange.importing import claude_code, codex_stream
from workbench.exchange.importing.source import Amount, Count, Dollars, Keyword, Shape, Source, checked
from workbench.exchange.importing.transcript import Call, Content, Reply, Result, Said, Thread, nano

# By its name in the files: its role, its label, and the file with its prompt.
EPISODES: dict[str, tuple[Role, str, str]] = {
    "manager": ("manager", "", "manager_input.txt"),
    "executor": ("executor", "", "executor_prompt.txt"),
    "auditor": ("auditor", "", "auditor_input.txt"),
    "auditor_format_repair": ("auditor", "The auditor is asked to mend its report", "auditor_format_repair_input.txt"),
    "final_response": ("manager", "The final response", "final_response_input.txt"),
}


class _Details(Shape):
    command: str | list[str] | None = None
    assistant_visible_output: str | None = None


class _Metadata(Shape):
    status: Keyword | None = None
    error: str | None = None
    duration_ms: Amount | None = None
    trajectory_truncated: bool | None = None
    metadata: _Details | None = None


class _Step(Shape):
    kind: Keyword
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: object = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    screenshot_file: str | None = None
    screenshot_files: list[str] | None = None
    cost_usd: Dollars | None = None
    input_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    output_tokens: Count | None = None


def episode(source: Source, folder: Path, name: str, answer: str, started: float | None) -> Thread | None:
    """`answer` is the ledger's, for a round whose files are gone."""
    role, label, prompt = EPISODES[name]
    found = source.inside(folder / f"{name}_metadata.json")
    about = checked(_Metadata, source.document(found), str(found)) if found else _Metadata()
    details = about.metadata or _Details()
    thread = _steps(source, folder, name)
    replies = [item for item in thread.items if isinstance(item, Reply)]
    if not replies and (answer := details.assistant_visible_output or answer):
        thread.items.append(reply := Reply(answer))
        replies = [reply]
    if about.status not in (None, "done"):
        thread.items.append(Said("note", Content(about.error or ""), f"The {role}'s call ended: {about.status}"))
    if about.trajectory_truncated:
        source.notes.append(f"The harness kept only a part of the {role}'s steps in {folder.name}.")
    if not thread.items:
        return None
    if briefing := source.inside(folder / prompt):
        thread.items.insert(0, Said("user", Content(source.text(briefing))))
    model = re.search(r"--model[= ]'?([^\s']+)", str(details.command or ""))
    thread.role, thread.label, thread.model, thread.at = role, label, model[1] if model else "", started
    if replies and replies[-1].at is None and about.duration_ms is not None:  # only the whole call was timed
        replies[-1].seconds = about.duration_ms / 1000
        replies[-1].at = started and started + about.duration_ms / 1000
    return thread


def _steps(source: Source, folder: Path, name: str) -> Thread:
    """The program's own output says more, such as Claude's token counts, so it goes first."""
    if raw := source.inside(folder / f"{name}_raw_trajectory.jsonl"):
        # It is whatever the program printed, so lines of plain text are no damage.
        lines = list(source.lines(raw, output=True))
        if any(codex_stream.is_theirs(record) for _, record in lines):
            return codex_stream.thread(source, lines)
        if any(claude_code.is_theirs(record) for _, record in lines):
            session = claude_code.Session(source, raw)
            session.add_all(lines)
            return session.finished()
    path = source.inside(folder / f"{name}_trajectory.jsonl")
    return _normalised(source, path) if path else Thread()


def _normalised(source: Source, path: Path) -> Thread:
    thread, calls = Thread(), dict[str | None, Call]()
    reply: Reply | None = None
    for place, record in source.lines(path):
        step = checked(_Step, record, place)
        if step.kind in ("thinking", "text", "tool_use"):
            if reply is None:
                thread.items.append(reply := Reply())
            if step.kind == "tool_use":
                arguments: Json = step.input if isinstance(step.input, dict) else {"input": step.input}
                calls[step.id] = Call(step.id or "", step.name or "tool", arguments)
                reply.calls.append(calls[step.id])
            else:
                setattr(reply, step.kind, "\n\n".join(filter(None, (getattr(reply, step.kind), step.text))))
        elif step.kind == "tool_result" and step.tool_use_id in calls:
            names = step.screenshot_files or filter(None, [step.screenshot_file])
            content = Content.joined([Content(step.text or ""), *(source.image(name, path) for name in names)])
            calls[step.tool_use_id].result, reply = Result(content, "error" if step.is_error else "ok"), None
        elif step.kind == "result":
            if step.cost_usd is not None:
                thread.nano_usd = (thread.nano_usd or 0) + (nano(step.cost_usd) or 0)
            if step.input_tokens is not None:
                thread.usage = (thread.usage or Usage()) + Usage(
                    input_tokens=step.input_tokens,
                    cached_tokens=step.cached_input_tokens or 0,
                    output_tokens=step.output_tokens or 0,
                )
    return thread
