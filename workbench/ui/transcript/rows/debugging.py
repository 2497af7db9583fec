"""Breakpoints, steps, edits at a stop, bisections and forks. What the person did reads as theirs."""

import json

from workbench.core import events as e
from workbench.core.breakpoints import Breakpoint, Stride
from workbench.core.errors import WorkbenchError
from workbench.core.history import REPLACED
from workbench.core.text import count, duration
from workbench.ui.transcript.canvas.blocks import Block, Button, Head, Ink, Item, Para, Row, Span
from workbench.ui.transcript.pager import Pager
from workbench.ui.transcript.rows import calls, cards
from workbench.ui.transcript.rows.bodies import folded, output, prose, under, words
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene

_STEPS: dict[Stride, str] = {
    "into": "You stepped one action",
    "over": "You stepped over one reply and its calls",
    "out": "You stepped out of the role's turn",
    "round": "You ran to the next round",
}
_MOST_CHANGES = 12


def is_part_of_a_step(pager: Pager, record: e.Record) -> bool:
    """A step resumes the run and pauses it again, and has one row for all three."""
    if isinstance(record.event, e.RunResumed):
        return record.more and isinstance(pager.record(record.seq + 1).event, e.StepRequested)
    if not isinstance(record.event, e.RunHeld) or record.event.reason != "paused":
        return False
    try:
        causes = pager.log.before(record.seq, 1, kinds=[e.StepRequested.kind, e.PauseRequested.kind, e.RunResumed.kind])
    except WorkbenchError:
        return False
    return record.author != "person" and any(isinstance(cause.event, e.StepRequested) for cause in causes)


def row_for(scene: Scene, record: e.Record) -> Row | None:
    """None for an event of another kind."""
    match event := record.event:
        case e.StepRequested():
            return _line(f"step-{event.stride}", "muted", _STEPS[event.stride])
        case e.RunHeld(reason="breakpoint"):
            return Row([Item([words(event.detail, "attention")], "pause", "attention")], above=3, below=3)
        case e.BreakpointsChanged():
            return _breakpoints(scene, event)
        case e.CallEdited():
            arguments = json.dumps(event.arguments, indent=2, ensure_ascii=False)
            head = _head("person", "accent", f"You edited the {event.role}'s {event.tool}")
            return Row(under(head, output(scene, arguments, language="json")), event.role, 5, 6)
        case e.BriefingEdited():
            spans = (Span(f"You edited the {event.role}'s briefing", "accent", bold=True),)
            return Row(folded(scene, "person", "accent", spans, lambda: prose(scene, event.opening)), event.role, 5, 5)
        case e.ResultReplaced():
            real = Button("Show the real result", lambda: scene.reveal(event.result_seq), gap=4)
            head = _head("person", "accent", f"You replaced the result of event {event.result_seq}")
            return Row(under(head, [*output(scene, event.text), real]), event.role, 5, 6)
        case e.ToolFinished(outcome="skipped") if record.author == "person":
            given = event.text.removeprefix(REPLACED) if event.text.startswith(REPLACED) else ""
            said = "You skipped, and wrote the result of  " if given else "You skipped  "
            spans_of_call = (Span(said, "accent", bold=True), *calls.title(event.tool, event.subject)[1])
            return Row(under(Head("person", "accent", spans_of_call), output(scene, given)), event.role, 3, 4)
        case e.Bisected():
            return _bisected(scene, event)
        case e.RunForked():
            notes = [words(note, "muted") for note in event.notes]
            title = "One of several tries" if event.contest else "You forked here"
            return cards.card("branch", "accent", title, notes, f"all above is inherited from run {event.parent}")
        case e.WorkCutShort():
            said = f"The working time ran out, so the command was ended after {duration(event.seconds)}"
            return _line("clock", "attention", said)
    return None


def _head(icon: str, ink: Ink, title: str) -> Head:
    return Head(icon, ink, (Span(brief(title), ink, bold=True),))


def _line(icon: str, ink: Ink, text: str) -> Row:
    return Row([Head(icon, ink, (Span(brief(text), ink),))], above=3, below=3)


def _breakpoints(scene: Scene, event: e.BreakpointsChanged) -> Row:
    old, new = {point.spec: point for point in _points_before(scene)}, {p.spec: p for p in event.breakpoints}
    said = [f"You removed the breakpoint {point.words}" for spec, point in old.items() if spec not in new]
    for spec, point in new.items():
        if point != old.get(spec):
            verb = "turned off the" if not point.enabled else "turned on the" if spec in old else "set a"
            said.append(f"You {verb} breakpoint {point.words}")
    if not 0 < len(said) <= _MOST_CHANGES:
        said = [f"You changed the breakpoints, which leaves {len(new)}"]
    return Row([Head("person", "accent", (Span(brief(line), "accent"),)) for line in said], above=3, below=3)


def _points_before(scene: Scene) -> tuple[Breakpoint, ...]:
    kinds = [e.RunCreated.kind, e.RunForked.kind, e.BreakpointsChanged.kind]
    (last,) = scene.run.log.before(scene.seq, 1, kinds=kinds)
    assert isinstance(last.event, e.RunCreated | e.RunForked | e.BreakpointsChanged)
    return last.event.breakpoints if isinstance(last.event, e.BreakpointsChanged) else last.event.config.breakpoints


def _bisected(scene: Scene, event: e.Bisected) -> Row:
    tried = (Span(count(event.tried, "probe"), "muted"),)
    head = Head("search", "attention", (Span("Bisected  ", "attention", bold=True), *_command(event.check)), tried)
    if not (culprit := event.culprit):
        return Row(under(head, [words("No change of the files explains why it fails.", "muted")]), above=3, below=6)
    what = calls.title(culprit.tool, culprit.subject)[1] if culprit.tool else (Span("a change that no call made"),)
    body: list[Block] = [
        Para((Span("It first fails after  "), *what, Span(f"  in round {culprit.round}"))),
        Button(f"Show the culprit, event {culprit.seq}", lambda: scene.reveal(culprit.seq), gap=4),
        Button("Fork from just before it…", lambda: scene.fork(culprit.seq - 1)),
    ]
    return Row(under(head, body), above=3, below=6)


def _command(check: str) -> tuple[Span, ...]:
    return calls.check_title("", check)[1:]
