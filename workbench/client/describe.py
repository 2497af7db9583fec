"""Events and summaries in words, for the terminal and the window alike. All of it is plain text."""

import json
import math
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from workbench.core import events as e
from workbench.core.bisection import culprit_words
from workbench.core.clock import lapse
from workbench.core.forecast import forecast
from workbench.core.messages import Text
from workbench.core.money import NANO, format_usd
from workbench.core.plan import Node
from workbench.core.plan_edits import describe_edit
from workbench.core.role_tools import ENDS_TURN
from workbench.core.state import State
from workbench.core.summary import Summary, UsageSummary
from workbench.core.text import count, duration, one_line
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
_ENDED = {"verified": "Verified", "failed": "Not verified", "stopped": "Stopped", "sleeping": "Sleeping"}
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
    if summary.accepted:
        return "Accepted by you"
    if summary.reason:
        return _WAITING[summary.reason]
    return _ENDED.get(summary.status, "Retrying" if summary.retry_at else "Running")


def countdown(summary: Summary, now: float) -> str:
    if summary.status == "sleeping" and summary.alarm:
        return f"It wakes at {moment_words(summary.alarm)}."
    return f"Trying again in {max(0, math.ceil(summary.retry_at - now))} s" if summary.retry_at else ""


def cost_words(usage: UsageSummary) -> str:
    if usage.usd is None:
        return "cost unknown"
    return f"{'about ' if usage.estimated else ''}{format_usd(round(usage.usd * NANO))}"


def forecast_words(state: State) -> str:
    ahead = forecast(state)
    if ahead is None:
        return ""
    low, high = (format_usd(n) if ahead.unit == "nano_usd" else f"{n:,} tokens" for n in (ahead.low, ahead.high))
    warning = (
        f" That {'passes' if ahead.cap and ahead.low > ahead.cap else 'may pass'} the cap." if ahead.passes_cap else ""
    )
    return f"{low} to {high} in all, for the work now in the plan.{warning}"


def seen_words(state: State, node: Node) -> str:
    if not node.person_edited:
        return ""
    return (
        "the manager has seen your edit" if node.person_edited <= state.manager_saw else "not seen by the manager yet"
    )


def describe(record: e.Record) -> Line | None:
    """None for an event that only the machinery cares about."""
    event = record.event
    if isinstance(event, e.PlanEdited) and record.author == "person":
        return Line("person", "You changed the plan", "\n".join(map(describe_edit, event.edits)))
    return (
        _of_round(event)
        or _of_turn(event)
        or _of_run(event)
        or _of_steering(event)
        or _of_debugging(event)
        or _of_plugins(event)
        or _of_waking(record)
    )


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
            who = "by you or by a process of the agent's" if event.background else "by you"
            paths = "\n".join(f"{change.change} {change.path}" for change in event.changes)
            return Line("attention", f"{count(event.changed, 'file')} changed {when}, {who}", paths)
    return None


def _of_turn(event: e.Event) -> Line | None:
    match event:
        case e.ModelReplied() if event.purpose == "turn":
            said = "".join(block.text for block in event.blocks if isinstance(block, Text)).strip()
            return Line("plain", event.role.capitalize(), said) if said else None
        case e.TurnStarted() if event.problems:
            return Line("attention", f"The {event.role} lacks tools or skills", "\n".join(event.problems))
        case e.ModelFailed():
            return Line("attention", f"{event.model} failed", event.message)
        case e.AgentLeft() if event.changed or event.calls:
            lines = [*event.calls, *(f"{change.change} {change.path}" for change in event.changes)]
            return Line("attention", f"The {event.role}'s agent did more after its last logged call", "\n".join(lines))
        case e.AgentLeft():
            return Line("quiet", f"The {event.role}'s agent ended, with {event.usage.total:,} more tokens")
        case e.ToolFinished() if event.unasked:
            outcome = f"exit {event.exit_code}" if event.exit_code else event.outcome
            return Line("quiet", f"{event.role} › {event.tool} {one_line(event.subject)} → {outcome} (made unasked)")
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
            return Line(
                "person", "Goal", "\n".join([event.config.goal, *(f"Note on the copy: {note}" for note in event.notes)])
            )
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
        case e.WorkCutShort():
            return Line("attention", "The working time ran out, so the command was ended")
        case e.RunResumed():
            return Line("quiet", "Resumed")
        case e.RunEnded():
            return Line("good" if event.status == "verified" else "bad", event.answer.headline)
    return None


def _of_steering(event: e.Event) -> Line | None:
    match event:
        case e.GateOpened():
            return Line("attention", f"Gate {event.gate.id}: {one_line(event.gate.subject, 200)}", event.gate.why)
        case e.GateAnswered():
            return _gate_answer(event)
        case e.ControlsChanged():
            lines = [f"Reviews: {', '.join(event.reviews)}"] if event.reviews else []
            lines += [f"Gates are deferred after {duration(event.away_seconds)}"] if event.away_seconds else []
            lines += [f"Protected: {', '.join(event.protect)}"] if event.protect else []
            lines += [f"{rule.effect} {rule.pattern}" for rule in event.rules]
            return Line("person", f"You changed the controls. Autonomy: {event.autonomy}", "\n".join(lines))
        case e.RulesRead() if any(rule.effect == "allow" for rule in event.unvetted):
            ignored = "\n".join(f"allow {rule.pattern}" for rule in event.unvetted if rule.effect == "allow")
            return Line("attention", "The workspace's .workbench.toml allows nothing until you trust it", ignored)
        case e.GuidanceGiven():
            return Line("person", f"Your guidance {event.id}{', for one call' if event.once else ''}", event.text)
        case e.GuidanceWithdrawn():
            return Line("person", f"You withdrew {event.id}", event.text)
        case e.ConstraintAdded():
            return Line("person", "You added a constraint", event.text)
        case e.ContractWithdrawn():
            return Line("attention", f"The contract for {event.node} is withdrawn", event.reason)
        case e.VerdictOverruled():
            return Line(
                "person",
                f"{event.node or 'The result'} {'accepted' if event.accepted else 'rejected'} by you",
                event.reason,
            )
        case e.FactRetracted():
            return Line("person", f"You retracted {event.fact}: {event.text}", event.reason)
        case e.FilesRolledBack():
            lines = [f"{change.change} {change.path}" for change in event.changes]
            lines += [f"Left as it is: {conflict}" for conflict in event.conflicts]
            return Line(
                "person", f"You rolled round {event.number} back: {count(event.changed, 'file')}", "\n".join(lines)
            )
        case e.StallNoted():
            return Line("attention", "Told the manager", event.text)
        case e.ExecutorEscalated():
            return Line("attention", f"{event.model} takes over as the executor", event.why)
    return None


def _of_debugging(event: e.Event) -> Line | None:
    match event:
        case e.BreakpointsChanged():
            lines = [f"Stop {point.words}" + ("" if point.enabled else " (off)") for point in event.breakpoints]
            return Line(
                "person", "You changed the breakpoints" if lines else "You removed all breakpoints", "\n".join(lines)
            )
        case e.CallEdited():
            return Line(
                "person",
                f"You edited the {event.role}'s {event.tool}",
                json.dumps(event.arguments, ensure_ascii=False, indent=2),
            )
        case e.BriefingEdited():
            return Line("person", f"You edited the {event.role}'s briefing", event.opening)
        case e.ResultReplaced():
            return Line("person", f"You replaced the result of event {event.result_seq}", event.text)
        case e.Bisected() if event.culprit:
            return Line("attention", f"Bisected: {one_line(event.check, 200)}", culprit_words(event.culprit))
        case e.RunForked():
            return Line("person", f"You forked run {event.parent} here", "\n".join(event.notes))
    return None


def _of_plugins(event: e.Event) -> Line | None:
    match event:
        case e.PluginsLoaded() if event.problems:
            return Line("attention", f"{count(len(event.problems), 'plugin')} skipped", "\n".join(event.problems))
        case e.PluginFailed():
            return Line("attention", f"The plugin {event.plugin} failed", event.message)
        case e.CallGuarded() if event.arguments is not None or event.effect == "allow":  # else the gate or result tells
            return Line(
                "plain", event.why, json.dumps(event.arguments, ensure_ascii=False, indent=2) if event.arguments else ""
            )
        case e.RoundRecorded() if event.notes:
            return Line("plain", "Plugins recorded the round", "\n".join(event.notes))
    return None


def _of_waking(record: e.Record) -> Line | None:
    by_person = record.author == "person"
    match event := record.event:
        case e.SleepPlanned(sleep=sleep):
            title = f"{'You moved its wake to' if by_person else 'Sleeps until'} {moment_words(sleep.until)}"
            return Line("person" if by_person else "plain", title, sleep.reason)
        case e.WakeReceived():
            return Line("person" if by_person else "attention", f"Event from {event.source}", event.text)
        case e.WokeUp():
            return Line("plain", f"Woke after {lapse(event.slept)}", "\n".join(f"By {c}" for c in event.causes))
        case e.AgendaChanged(triggers=triggers):
            return Line("person", "You changed its agenda", "\n".join(line for _, lines in triggers for line in lines))
        case e.MemoryRetrieved():
            more = f", {event.left_out} more did not fit" if event.left_out else ""
            title = f"Remembered from earlier runs: {count(len(event.items), 'item')}{more}"
            body = "\n".join(filter(None, (event.note, *(item.line for item in event.items))))
            return Line("attention" if event.note else "quiet", title, body)
        case e.MemorySummarised():
            return Line("quiet", f"Remembered the {event.level} from {moment_words(event.start)}", event.text)
        case e.DeskChanged(item=item) if not item.read and item.drawer != "inbox":
            what = "Message to you" if item.drawer == "outbox" else item.drawer.capitalize()
            title = f"{what}{', removed' * event.removed}: {item.title}"
            return Line("person" if by_person else "plain", title, item.text)
    return None


def moment_words(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%a %Y-%m-%d %H:%M}"


def _gate_answer(event: e.GateAnswered) -> Line:
    what = f"{event.gate}: {one_line(event.subject, 200)}"
    if event.answer == "deferred":
        return Line("attention", f"Deferred, since you are away, {what}")
    if event.answer == "lifted":
        return Line("quiet", f"No longer asked, {what}")
    verb = "edited and approved" if event.arguments is not None else event.answer
    edit = json.dumps(event.arguments, ensure_ascii=False, indent=2) if event.arguments is not None else ""
    return Line("person", f"You {verb} {what}{' (outside the sandbox)' if event.outside else ''}", event.reason or edit)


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
    lines += [f"Screenshot at event {each.seq}: {each.caption}" for each in verdict.screenshots]
    what = f"Audit of {verdict.node}" if verdict.node else "Closing audit"
    return Line(
        "good" if verdict.passed else "bad", f"{what} {'passed' if verdict.passed else 'failed'}", "\n".join(lines)
    )
