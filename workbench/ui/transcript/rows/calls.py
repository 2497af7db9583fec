"""Tool calls and checks: one line each, with their output folded away."""

import json

from workbench.core import events as e
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.messages import ToolCall
from workbench.core.results import CheckResult, Outcome
from workbench.ui.looks import outside_tool
from workbench.ui.transcript.canvas.blocks import Block, Head, Ink, Row, Span, Spans
from workbench.ui.transcript.loader import Trouble
from workbench.ui.transcript.rows import files, research
from workbench.ui.transcript.rows.bodies import last_lines, output, under, words
from workbench.ui.transcript.rows.safe import brief, clean, duration
from workbench.ui.transcript.rows.scene import Scene

_TOOLS = {
    "shell": ("terminal", ""),
    "read_file": ("file", "Read"),
    "write_file": ("edit", "Write"),
    "edit_file": ("edit", "Edit"),
    "search": ("search", "Search"),
    "recall": ("search", "Recall"),
    "read_output": ("file", "Read output"),
    "start_process": ("terminal", "Start"),
    "read_process": ("terminal", "Read process"),
    "stop_process": ("terminal", "Stop process"),
    "web_fetch": ("globe", "Fetch"),
    "web_search": ("globe", "Search the web"),
    "read_page": ("globe", "Read stored page"),
    "find_tools": ("plug", "Find tools"),
    "read_skill": ("contract", "Read skill"),
    "update_plan": ("plan", "Plan"),
    "assign": ("contract", "Assign"),
    "report": ("claim", "Report"),
    "finish": ("claim", "Finish"),
    "verdict": ("shield", "Verdict"),
}
_OUTCOMES: dict[Outcome, tuple[str, Ink]] = {
    "ok": ("ok", "muted"),
    "error": ("failed", "bad"),
    "timeout": ("timed out", "bad"),
    "invalid": ("wrong call", "attention"),
    "denied": ("denied", "attention"),
    "unknown": ("outcome unknown", "attention"),
    "skipped": ("skipped", "muted"),
}
_CHECKS: dict[e.CheckPurpose, str] = {
    "baseline": "Baseline",
    "criterion": "Check",
    "standing": "Standing check",
    "person": "Your check",
    "finish": "Final check",
}
_WHOLE_SUBJECT = 2000  # a longer one is an excerpt
_FITS = 60  # characters of a command that show even in a narrow window


def is_shown(event: e.ToolFinished) -> bool:
    """A role's answer has a row of its own: the contract, the claim, the verdict."""
    return event.outcome != "ok" or not (event.tool in ENDS_TURN or event.tool == "update_plan")


def title(tool: str, subject: str) -> tuple[str, Spans]:
    """A call's icon and words."""
    icon, verb = _TOOLS.get(tool) or _outside(tool)
    return icon, (Span(f"{verb}  " if verb else "", "muted"), _subject(_arguments(subject) if verb else subject))


def _outside(tool: str) -> tuple[str, str]:
    """An MCP server's, a plugin's or an agent's own."""
    if "__" not in tool:
        return "dot", brief(tool, 60)
    return "globe" if tool.startswith("mcp__browser__") else "plug", brief(outside_tool(tool), 70)


def _arguments(subject: str) -> str:
    """A call with no command, path or address has its arguments, in JSON, for a subject."""
    try:
        given = json.loads(subject) if subject.startswith("{") else None
    except (ValueError, RecursionError):
        return subject
    if not given:
        return subject
    texts = {
        name: each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for name, each in given.items()
    }
    return ", ".join(texts.values() if list(texts) == ["name"] else (f"{name}: {text}" for name, text in texts.items()))


def call(scene: Scene, event: e.ToolFinished) -> Row:
    icon, spans = title(event.tool, event.subject)
    said, ink = _OUTCOMES[event.outcome]
    outcome: Spans = (Span(f"exit {event.exit_code}" if event.exit_code else said, ink),)
    loaded = files.diffs(scene, event)
    fold = scene.fold("body")
    body: list[Block] = []
    if icon == "edit" and event.outcome == "ok" and event.changed == 1 and not isinstance(loaded, Trouble):
        # The diff says all that the tool's own text does.
        fold = scene.fold("body", loaded is not None and files.is_small(loaded))
        if loaded:
            outcome = loaded[0].counts() or outcome
            body = files.file_body(scene, event, loaded[0]) if fold.open else []
    else:
        body = _details(scene, event) if fold.open else _glimpse(event)
        body += research.stored_page(scene, event.page) if event.page else []
        body += [*files.pictures(scene, event.images), *files.changes(scene, event)]
    if event.unasked:
        outcome = (Span("made unasked · ", "attention"), *outcome)
    head = Head(icon, ink, spans, _timed(outcome, event.seconds), fold)
    whole_command = event.tool in ("shell", "start_process") and len(event.subject) <= _WHOLE_SUBJECT
    return Row(under(head, body), event.role, below=_room(body), command=clean(event.subject) if whole_command else "")


def check(scene: Scene, event: e.CheckFinished) -> Row:
    result, fold = event.result, scene.fold("body")
    expected = event.purpose in ("baseline", "person")  # these may fail until the work is done
    ink: Ink = "good" if result.passed else "muted" if expected else "bad"
    said = check_words(result)
    if event.rerun:
        said, ink = ("flaky: passed on a second try", "attention") if result.passed else (f"{said} again", ink)
    body: list[Block] = []
    if fold.open:
        body = [*_command(scene, event.check), *output(scene, result.output, result.output_ref)]
        body = body or [words("It printed nothing.", "muted")]
    elif not (result.passed or expected or event.rerun):
        body = last_lines(result.output)
    spans = check_title(_CHECKS[event.purpose], event.check)
    head = Head("check" if result.passed else "cross", ink, spans, _timed((Span(said, ink),), result.seconds), fold)
    return Row(under(head, body), above=3, below=_room(body), command=clean(event.check))


def check_title(kind: str, command: str) -> Spans:
    return Span(f"{kind}  ", "muted"), _subject(command)


def check_words(result: CheckResult) -> str:
    return {"timeout": "timed out", "error": "could not start"}.get(result.outcome, result.outcome)


def _subject(text: str) -> Span:
    return Span(brief(text[:2000].strip().replace("\n", " ↵ ")), mono=True)


def _room(body: list[Block]) -> int:
    return 6 if body else 1


def _timed(outcome: Spans, seconds: float) -> Spans:
    return (*outcome, Span(f" · {duration(seconds)}", "muted")) if seconds else outcome


def _glimpse(event: e.ToolFinished) -> list[Block]:
    if event.outcome in ("ok", "skipped"):
        return []
    if event.outcome in ("error", "timeout"):
        return last_lines(event.text.removesuffix(f"[Exit code {event.exit_code}]"))
    return [words(event.text, "muted", 400)]


def _details(scene: Scene, event: e.ToolFinished) -> list[Block]:
    result = output(scene, event.text, event.output_ref) or [words("It returned nothing.", "muted")]
    if event.tool == "shell" and event.outcome != "invalid" and len(event.subject) <= _WHOLE_SUBJECT:
        return [*_command(scene, event.subject), *result]
    reply = scene.pager.reply_before(scene.seq)
    made = [block for block in reply.blocks if isinstance(block, ToolCall)] if reply else []
    if event.index >= len(made):
        return result
    asked = made[event.index]
    if event.outcome == "ok" and list(asked.arguments.values()) == [event.subject] and len(event.subject) <= _FITS:
        return result
    arguments = json.dumps(asked.arguments, indent=2, ensure_ascii=False) if asked.broken is None else asked.broken
    return [*output(scene, arguments, language="json"), *result]


def _command(scene: Scene, command: str) -> list[Block]:
    return output(scene, command, language="bash") if len(command) > _FITS or "\n" in command else []
