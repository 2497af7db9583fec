"""Events and summaries in words, for the terminal and the window alike. All of it is plain text."""

import math
from dataclasses import dataclass
from typing import Literal

from workbench.core import events as e
from workbench.core.messages import Text
from workbench.core.money import NANO, format_usd
from workbench.core.plan_edits import AddNode, DropNode, PlanEdit
from workbench.core.role_tools import ENDS_TURN
from workbench.core.summary import Summary, UsageSummary
from workbench.core.text import count, one_line
from workbench.core.verdicts import Verdict, check_outcome

Tone = Literal["heading", "plain", "quiet", "claim", "good", "bad", "attention", "person"]

_WAITING = {
    "gate": "Needs your approval",
    "question": "Asks you a question",
    "budget": "Reached a limit",
    "breakpoint": "At a breakpoint",
    "paused": "Paused",
    "stuck": "Stuck",
    "provider": "Provider needs you",
    "workspace": "Folder needs you",
    "unknown_effect": "Outcome unknown",
}
_ENDED = {"verified": "Verified", "failed": "Not verified", "stopped": "Stopped"}
_CHECKS = {
    "baseline": "Your check, before any work",
    "criterion": "Check",
    "standing": "Standing check",
    "person": "Your check",
    "finish": "Final check",
}
_TURN_ENDINGS = {"timeout": "ran out of time", "no_answer": "gave no usable answer", "restarted": "starts again"}


@dataclass(frozen=True)
class Line:
    tone: Tone
    title: str
    body: str = ""


def status_words(summary: Summary) -> str:
    if summary.behind:
        return "Queued"
    if summary.interrupted and summary.reason == "paused":
        return "Interrupted"
    if summary.reason:
        return _WAITING[summary.reason]
    return _ENDED.get(summary.status, "Retrying" if summary.retry_at else "Running")


def countdown(summary: Summary, now: float) -> str:
    return f"Trying again in {max(0, math.ceil(summary.retry_at - now))} s" if summary.retry_at else ""


def cost_words(usage: UsageSummary) -> str:
    if usage.usd is None:
        return "cost unknown"
    return f"{'about ' if usage.estimated else ''}{format_usd(round(usage.usd * NANO))}"


def describe(record: e.Record) -> Line | None:
    """None for an event that only the machinery cares about."""
    return _of_round(record.event) or _of_turn(record.event) or _of_run(record.event)


def _of_round(event: e.Event) -> Line | None:
    match event:
        case e.RoundStarted():
            return Line("heading", f"Round {event.number}")
        case e.PlanEdited():
            return Line("plain", "Plan changed", "\n".join(map(describe_edit, event.edits)))
        case e.CheckRetired():
            return Line("attention", f"Check retired: {event.check}", event.reason)
        case e.ContractAssigned():
            criteria = [f"- {c.text}" + (f"  [{c.check}]" if c.check else "") for c in event.contract.criteria]
            return Line("plain", f"Contract {event.contract.node}", "\n".join([event.contract.goal, *criteria]))
        case e.WorkReported():
            return Line("claim", "The executor claims", event.summary)
        case e.CheckFinished():
            return _check(event)
        case e.VerdictReached():
            return _verdict(event.verdict)
        case e.FactVerified():
            return Line("good", f"Verified fact {event.fact.id}: {event.fact.text}")
        case e.FactBroken():
            return Line("bad", f"Regression: {event.fact} no longer holds: {event.text}", event.evidence)
        case e.FactRestored():
            return Line("good", f"{event.fact} holds again: {event.text}")
        case e.FinishProposed():
            return Line("claim", "The manager claims that the goal is met", event.summary)
        case e.FinishRefused():
            return Line("bad", "Finish refused", "\n".join(event.reasons))
        case e.SnapshotTaken() if event.changed:
            when = "during the audit" if event.cause == "audit" else "between calls"
            paths = "\n".join(f"{change.change} {change.path}" for change in event.changes)
            return Line("attention", f"{count(event.changed, 'file')} changed {when}, not by the executor", paths)
    return None


def _of_turn(event: e.Event) -> Line | None:
    match event:
        case e.ModelReplied() if event.purpose == "turn":
            said = "".join(block.text for block in event.blocks if isinstance(block, Text)).strip()
            return Line("plain", event.role.capitalize(), said) if said else None
        case e.ModelFailed():
            return Line("attention", f"{event.model} failed", event.message)
        case e.ToolFinished() if event.outcome != "ok":
            outcome = f"exit {event.exit_code}" if event.exit_code else event.outcome
            return Line("attention", f"{event.role} › {event.tool} {one_line(event.subject)} → {outcome}", event.text)
        case e.ToolFinished() if event.tool not in ENDS_TURN and event.tool != "update_plan":
            return Line("quiet", f"{event.role} › {event.tool} {one_line(event.subject)}")
        case e.TurnNoted():
            return Line("attention", f"Told the {event.role}", event.text)
        case e.OutputDropped() if event.through or event.clip:
            return Line("quiet", f"Old tool output left the {event.role}'s context to make room")
        case e.ContextSummarised():
            return Line("quiet", f"The {event.role}'s earlier steps were summarised to make room", event.summary)
        case e.TurnEnded() if event.outcome in _TURN_ENDINGS:
            return Line("attention", f"The {event.role} {_TURN_ENDINGS[event.outcome]}", event.detail)
    return None


def _of_run(event: e.Event) -> Line | None:
    match event:
        case e.RunCreated():
            return Line("person", "Goal", event.config.goal)
        case e.WorkerStarted():
            return Line("quiet" if event.protection.level == "sandbox" else "attention", event.protection.detail)
        case e.QuestionAsked():
            return Line(
                "attention", "The manager asks", "\n".join([event.question, *(f"- {c}" for c in event.choices)])
            )
        case e.QuestionAnswered():
            return Line("person", "You answered", event.text)
        case e.FollowUpGiven():
            return Line("person", "Follow-up", event.text)
        case e.LimitsChanged():
            return Line("person", f"Limits changed: {event.limits.in_words()}")
        case e.RunHeld():
            return Line("attention", "Queued" if event.behind else _WAITING[event.reason], event.detail)
        case e.RunResumed():
            return Line("quiet", "Resumed")
        case e.RunEnded():
            return Line("good" if event.status == "verified" else "bad", event.answer.headline)
    return None


def describe_edit(edit: PlanEdit) -> str:
    if isinstance(edit, AddNode):
        return f"Added {edit.node}: {edit.title}"
    if isinstance(edit, DropNode):
        return f"Dropped {edit.node}: {edit.reason}"
    return f"{'Edited' if edit.op == 'edit' else 'Reopened'} {edit.node}"


def _check(event: e.CheckFinished) -> Line:
    passed = event.result.passed
    again = (" on a second try, so it is flaky" if passed else " again") if event.rerun else ""
    title = f"{_CHECKS[event.purpose]} {check_outcome(event.result)}{again}: {one_line(event.check, 200)}"
    tone: Tone = "good" if passed else "bad" if event.purpose not in ("baseline", "person") else "quiet"
    return Line(tone, title, "" if passed else event.result.output)


def _verdict(verdict: Verdict) -> Line:
    lines = [
        f"{'met' if item.met else 'NOT MET'}: {one_line(item.text)} ({item.evidence})" for item in verdict.criteria
    ]
    lines += [f"{objection.title}: {objection.evidence}" for objection in verdict.objections]
    what = f"Audit of {verdict.node}" if verdict.node else "Closing audit"
    return Line(
        "good" if verdict.passed else "bad", f"{what} {'passed' if verdict.passed else 'failed'}", "\n".join(lines)
    )
