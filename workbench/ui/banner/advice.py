"""Why a run waits and what comes next, in words."""

from dataclasses import dataclass, replace
from typing import Literal

from workbench.core.config import Limits
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.ui.looks import Look, run_look

Mend = Literal["resume", "pause", "stop", "settings", "steps", "effect", "holder"]


@dataclass(frozen=True)
class Advice:
    look: Look
    why: str = ""
    then: str = ""
    mends: tuple[tuple[str, Mend], ...] = ()  # the likeliest first
    choices: tuple[str, ...] = ()
    limits: Limits | None = None  # that can be raised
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
    if state.pausing:
        why = "The run waits as soon as the action under way has ended."
        return Advice(Look("pause", "Pausing", "quiet"), why, mends=(("Keep going", "resume"),))
    if summary.retry_at:
        then = "The run keeps trying by itself, for as long as it takes."
        look = replace(look, word="The provider is in trouble")
        return Advice(look, why, then, (("Pause", "pause"),), retry_at=summary.retry_at)
    return None


def _held(state: State, summary: Summary, look: Look) -> Advice:
    why = summary.detail
    match summary.reason:
        case "question":
            then = "Choose an answer, or write your own below." if summary.choices else "Write your answer below."
            return Advice(replace(look, word="The manager asks"), why, then, choices=summary.choices)
        case "budget":
            return Advice(look, why, limits=state.config.limits)
        case "provider":
            then = "Nothing is sent to the provider until you resume."
            return Advice(look, why, then, (("Provider settings…", "settings"), ("Resume", "resume")))
        case "workspace":
            then = f"The run works in {summary.workspace}. Its log and its snapshots are unharmed."
            return Advice(look, why, then, (("Try again", "resume"), ("Stop…", "stop")))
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
