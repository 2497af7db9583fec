"""The events of a run's own work: rounds, turns, waits and its end."""

from workbench.client.describe.line import WAITING, Line, Tone
from workbench.core import events as e
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.messages import Text
from workbench.core.money import format_usd
from workbench.core.plan_edits import describe_edit
from workbench.core.text import count, one_line
from workbench.core.verdicts import Verdict, check_outcome

_CHECKS = {
    "baseline": "Your check, before any work",
    "criterion": "Check",
    "standing": "Standing check",
    "person": "Your check",
    "finish": "Final check",
}
_TURN_ENDINGS = {"timeout": "ran out of time", "no_answer": "gave no usable answer", "restarted": "starts again"}


def of_round(event: e.Event) -> Line | None:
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


def of_turn(event: e.Event) -> Line | None:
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


def of_run(event: e.Event) -> Line | None:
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
        case e.LimitsChanged() if event.pool:
            return Line("person", f"The shared budget is now {format_usd(event.pool.nano_usd)}")
        case e.LimitsChanged():
            return Line("person", f"Limits changed: {event.limits.in_words()}")
        case e.RunHeld():
            return Line("attention", "Queued" if event.behind else WAITING[event.reason], event.detail)
        case e.WorkCutShort():
            return Line("attention", "The working time ran out, so the command was ended")
        case e.RunResumed():
            return Line("quiet", "Resumed")
        case e.RunEnded():
            return Line("good" if event.status == "verified" else "bad", event.answer.headline)
    return None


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
    what = what if verdict.audited else "Your checks"
    return Line(
        "good" if verdict.passed else "bad", f"{what} {'passed' if verdict.passed else 'failed'}", "\n".join(lines)
    )
