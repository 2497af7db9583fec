"""Which events have a row, and which row."""

import time
from dataclasses import replace

from workbench.client.describe import Line, Tone, describe
from workbench.core import events as e
from workbench.core.messages import ROLES
from workbench.ui.transcript.canvas.blocks import Head, Ink, Item, Row, Span, Spans
from workbench.ui.transcript.pager import Unreadable
from workbench.ui.transcript.rows import calls, cards, debugging, files, imports, steering, turns, waking
from workbench.ui.transcript.rows.bodies import folded, prose, under, words
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene

_TONES: dict[Tone, tuple[str, Ink]] = {
    "heading": ("flag", "text"),
    "plain": ("dot", "text"),
    "quiet": ("dot", "muted"),
    "claim": ("claim", "claim"),
    "good": ("check", "good"),
    "bad": ("cross", "bad"),
    "attention": ("alert", "attention"),
    "person": ("person", "accent"),
}
_ICONS: dict[type[e.Event], str] = {
    e.PlanEdited: "plan",
    e.WorkerStarted: "shield",
    e.RunResumed: "play",
    e.FactRestored: "shield",
    e.ContractWithdrawn: "dropped",
    e.ExecutorEscalated: "flag",
}
_SHORT_BODY = 600


def is_shown(record: e.Record) -> bool:
    match event := record.event:
        case e.TurnStarted() | e.RulesRead() | e.StepRequested() | e.Bisected() | Unreadable():
            return True
        case e.ModelReplied():
            return turns.is_shown(event)
        case e.ToolFinished():
            return calls.is_shown(event)
        case e.RunHeld() if event.reason == "question":
            return False  # the question has just been shown
    return describe(record) is not None


def row_for(scene: Scene, record: e.Record) -> Row:
    if debugged := debugging.row_for(scene, record) or imports.row_for(scene, record):
        return debugged
    match event := record.event:
        case e.RunCreated():
            return cards.goal(scene, event)
        case e.RoundStarted():
            clock = (Span(time.strftime("%H:%M", time.localtime(record.at)), "muted"),)
            return Row([Head("", "text", (Span(f"Round {event.number}", bold=True),), clock, rule=True)], above=20)
        case e.TurnStarted():
            return turns.heading(scene, event)
        case e.ModelReplied():
            return turns.reply(scene, event)
        case e.ModelFailed():
            return turns.failure(event, record.at)
        case e.ToolFinished():
            return calls.call(scene, event)
        case e.CheckFinished():
            return calls.check(scene, event)
        case e.ContractAssigned():
            return cards.contract(scene, event.contract)
        case e.WorkReported():
            return cards.claim(scene, "executor", event.summary, event.notes)
        case e.FinishProposed():
            return cards.claim(scene, "manager, for the whole goal", event.summary)
        case e.VerdictReached():
            return cards.verdict(scene, event.verdict)
        case e.FactVerified():
            return cards.fact(scene, event)
        case e.FactBroken():
            return cards.regression(scene, event)
        case e.QuestionAsked():
            return cards.question(scene, event)
        case e.RunEnded():
            return cards.ending(event)
        case Unreadable():
            return _described(scene, record, Line("bad", f"Event {record.seq} cannot be read", event.why))
    if steered := steering.row_for(scene, record) or waking.row_for(scene, record):
        return steered
    line = describe(record)
    assert line, "only an event that is shown has a row"
    if isinstance(event, e.RunHeld):
        return cards.hold(event, line)
    if isinstance(event, e.SnapshotTaken):
        head = Head("alert", "attention", (Span(brief(line.title), "attention"),))
        return Row(under(head, files.changes(scene, event, may_open=False)), above=3, below=4)
    if line.tone == "person" and line.body:
        return cards.card("person", "accent", line.title, prose(scene, line.body))
    return _described(scene, record, line)


def pending_row(scene: Scene, record: e.Record, draft: turns.Draft, progress: Spans) -> Row:
    """For an intent that has no result yet."""
    event = record.event
    if isinstance(event, e.ModelRequested):
        return turns.draft(scene, event, draft, progress)
    if isinstance(event, e.ToolStarted):
        icon, spans = calls.title(event.tool, event.subject)
        return Row([Head(icon, "accent", spans, progress)], event.role)
    assert isinstance(event, e.CheckStarted)
    return Row([Head("active", "accent", calls.check_title("Check", event.check), progress)], above=3)


def _described(scene: Scene, record: e.Record, line: Line) -> Row:
    icon, ink = _TONES[line.tone]
    icon = _ICONS.get(type(record.event), icon)
    rail = next((role for role in ROLES if role == getattr(record.event, "role", None)), None)
    if isinstance(record.event, e.PlanEdited) and record.author == "manager":
        rail = "manager"
    if len(line.body) > _SHORT_BODY or isinstance(record.event, e.ContextSummarised):
        spans = (Span(brief(line.title), ink),)
        return Row(folded(scene, icon, ink, spans, lambda: prose(scene, line.body, "muted")), rail, 2, 2)
    body = [replace(words(line.body, "muted"), gap=1)] if line.body else []
    return Row([Item([words(line.title, ink), *body], icon, ink)], rail, 3, 3)
