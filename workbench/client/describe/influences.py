"""The events by which a person, a plugin or the outside world bears on a run."""

import json

from workbench.client.describe.line import Line, moment_words
from workbench.core import events as e
from workbench.core.bisection import culprit_words
from workbench.core.clock import lapse
from workbench.core.text import count, duration, one_line


def of_steering(event: e.Event) -> Line | None:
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


def of_debugging(event: e.Event) -> Line | None:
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
        case e.WorkspaceMoved():
            return Line("person", f"You located its folder at {event.config.workspace}", "\n".join(event.notes))
    return None


def of_plugins(event: e.Event) -> Line | None:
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


def of_waking(record: e.Record) -> Line | None:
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


def _gate_answer(event: e.GateAnswered) -> Line:
    what = f"{event.gate}: {one_line(event.subject, 200)}"
    if event.answer == "deferred":
        return Line("attention", f"Deferred, since you are away, {what}")
    if event.answer == "lifted":
        return Line("quiet", f"No longer asked, {what}")
    verb = "edited and approved" if event.arguments is not None else event.answer
    edit = json.dumps(event.arguments, ensure_ascii=False, indent=2) if event.arguments is not None else ""
    return Line("person", f"You {verb} {what}{' (outside the sandbox)' if event.outside else ''}", event.reason or edit)
