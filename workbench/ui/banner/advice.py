"""Why a run waits and what comes next, in words."""

from dataclasses import dataclass, replace
from typing import Literal

from workbench.core.agenda import Standing
from workbench.core.clock import when
from workbench.core.config import Limits
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import count
from workbench.ui.agenda.times import this
from workbench.ui.looks import Look, run_look

Mend = Literal[
    "resume", "pause", "stop", "settings", "steps", "effect", "holder", "wake", "reschedule", "edit_agenda", "relocate"
]


@dataclass(frozen=True)
class Advice:
    look: Look
    why: str = ""
    then: str = ""
    mends: tuple[tuple[str, Mend], ...] = ()  # the likeliest first
    choices: tuple[str, ...] = ()
    limits: Limits | None = None  # that can be raised
    standing: Standing | None = None  # whose budgets for the period can be raised
    alarm: float | None = None  # when it goes on by itself
    retry_at: float | None = None
    evidence: str = ""


def advise(state: State, summary: Summary) -> Advice | None:
    look, why = run_look(summary), summary.detail
    if summary.ended:
        return None
    if summary.behind:
        return Advice(look, why, mends=(("Open that run", "holder"),))
    if summary.interrupted and summary.reason == "paused":
        why = "No process serves this run, as after a restart. It goes on from its last event, and repeats nothing."
        return Advice(look, why, mends=(("Resume", "resume"),))
    if summary.reason == "gate" and not state.pausing:
        return None  # its card says it all
    if summary.reason == "gate":
        why = "Once you have answered the gate, the run waits."
        return Advice(Look("pause", "Pausing", "quiet"), why, mends=(("Keep going", "resume"),))
    if summary.reason:
        return _held(state, summary, look)
    if summary.status == "sleeping":
        return _asleep(state, summary, look)
    if state.pausing:
        why = "The run waits as soon as the action under way has ended."
        return Advice(Look("pause", "Pausing", "quiet"), why, mends=(("Keep going", "resume"),))
    if summary.retry_at:
        then = "The run keeps trying by itself, for as long as it takes."
        look = replace(look, word="The provider is in trouble")
        return Advice(look, why, then, (("Pause", "pause"),), retry_at=summary.retry_at)
    return None


def _asleep(state: State, summary: Summary, look: Look) -> Advice:
    agenda, alarm, then = state.agenda, summary.alarm or state.at, ""
    assert agenda.sleep
    soonest = min(agenda.sleep.until, agenda.due or agenda.sleep.until)
    if alarm > (state.at if agenda.wakes else soonest):
        waiting = f", with {count(len(agenda.wakes), 'event')} waiting" if agenda.wakes else ""
        then = f"Its cap on wakes per hour keeps it asleep until then{waiting}."
    elif soonest < agenda.sleep.until and not agenda.wakes:
        timer = when(agenda.sleep.until, state.config.zone)
        then = f"A schedule or its calendar wakes it then. Its own timer is set for {timer}."
    mends: tuple[tuple[str, Mend], ...] = (
        ("Wake now", "wake"),
        ("Reschedule…", "reschedule"),
        ("Schedules…", "edit_agenda"),
    )
    look = replace(look, word=f"Sleeps until {when(alarm, state.config.zone)}")
    return Advice(look, summary.detail, then, mends, alarm=alarm)


def _held(state: State, summary: Summary, look: Look) -> Advice:
    why = summary.detail
    match summary.reason:
        case "question":
            then = "Choose an answer, or write your own below." if summary.choices else "Write your answer below."
            return Advice(replace(look, word="The manager asks"), why, then, choices=summary.choices)
        case "budget" if (standing := state.config.standing) and state.hold and state.hold.limit == "period":
            look = replace(look, word=f"{this(standing.period).capitalize()}'s budget is used")
            return Advice(look, why, standing=standing, alarm=summary.alarm)
        case "paused" if state.agenda.sleep and state.agenda.asleep_since is not None:
            why = "Nothing wakes it until you continue. Events are kept, and what it has missed then wakes it once."
            return Advice(replace(look, word="Paused in its sleep"), why, mends=(("Continue", "resume"),))
        case "budget":
            return Advice(look, why, limits=state.config.limits)
        case "provider":
            then = "Nothing is sent to the provider until you resume."
            return Advice(look, why, then, (("Provider settings…", "settings"), ("Resume", "resume")))
        case "workspace":
            where = "" if summary.workspace in why else f"The run works in {summary.workspace}. "
            then = f"{where}Its log and its snapshots are unharmed."
            return Advice(
                look, why, then, (("Try again", "resume"), ("Locate the folder…", "relocate"), ("Stop…", "stop"))
            )
        case "stuck":
            then = "Guide it below, or mend what is in its way, and then resume. Or stop the run."
            finding, _, evidence = why.partition("\n") if not state.turn else (why, "", "")
            mends: tuple[tuple[str, Mend], ...] = (
                ("Resume", "resume"),
                ("Show its last steps", "steps"),
                ("Stop…", "stop"),
            )
            return Advice(look, finding, then, mends, evidence=evidence)
        case "unknown_effect":
            then = "The call is not run again. The executor is told what is known, and goes on."
            return Advice(look, why, then, (("Show what it changed", "effect"), ("Resume", "resume")))
    if summary.next_action:  # that stands below, and needs the room
        return Advice(look, why, mends=(("Continue", "resume"),))
    return Advice(look, f"{why} Nothing is done or spent until you continue.", mends=(("Continue", "resume"),))
