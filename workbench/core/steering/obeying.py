"""The events that each of the person's commands becomes."""

from typing import assert_never

from workbench.core import agents, budget
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.deciding.endings import stop_run
from workbench.core.errors import BadInput
from workbench.core.imported import refuse_steering
from workbench.core.policy.protect import check_glob
from workbench.core.policy.rules import Rule, check_pattern
from workbench.core.state import State
from workbench.core.steering import corrections, gate_answers, long_lived, stepping
from workbench.core.text import one_line

_AFTER_THE_END = (
    c.Attend,
    c.Pause,
    c.Resume,
    c.Stop,
    c.FollowUp,
    c.Configure,
    c.Unsay,
    c.RollBackRound,
    c.Step,
    c.SetBreakpoints,
)


def interrupts(state: State, command: c.Command) -> bool:
    """Whether the action under way must be cancelled first. Raises BadInput as `events_for` does."""
    events = events_for(state, command)
    if isinstance(command, c.Say):
        return command.interrupt and isinstance(state.in_flight, e.ModelRequested)
    return any(isinstance(event, e.TurnEnded | e.ContractWithdrawn | e.FinishRefused | e.RunEnded) for event in events)


def events_for(state: State, command: c.Command) -> list[e.Event]:
    """Raises BadInput for a command that does not fit the run as it is now. No events: nothing to do."""
    refuse_steering(state)
    only_reads = isinstance(command, c.ChangeDesk) and not command.put
    if state.ended and not isinstance(command, _AFTER_THE_END) and not only_reads:
        raise BadInput("The run has ended. A follow-up continues it.")
    match command:
        case c.Attend():
            return []
        case c.Pause():
            return _pause(state)
        case c.Resume():
            return _resume(state, command)
        case c.Stop():
            return [] if state.ended else stop_run(state, "Stopped by you before the goal was verified.")
        case c.AnswerQuestion():
            if not state.question:
                raise BadInput("The run has asked no question.")
            return [e.QuestionAnswered(text=c.message(command.text, "answer"))]
        case c.FollowUp():
            if not state.ended:
                raise BadInput("The run has not ended yet, so there is nothing to follow up. `say` guides it.")
            return [*_new_limits(state, command.caps), e.FollowUpGiven(text=c.message(command.text, "follow-up"))]
        case c.Approve():
            always = gate_answers.always_rules(state, command)
            return [*gate_answers.approve(state, command), *_configure(state, c.Configure(add_rules=always))]
        case c.Deny():
            return gate_answers.deny(state, command)
        case c.Configure():
            return [*_configure(state, command), *_new_limits(state, command.caps)]
        case c.Say():
            text = c.message(command.text, "guidance")
            return [e.GuidanceGiven(id=f"s{state.guidance_given + 1}", text=text, once=command.once)]
        case c.Unsay():
            return _unsay(state, command.guidance)
        case c.Constrain():
            return corrections.constrain(state, command)
        case c.EditPlan():
            return corrections.edit_plan(state, command)
        case c.Overrule():
            return corrections.overrule(state, command)
        case c.Retract():
            return corrections.retract(state, command)
        case c.RollBackRound():
            return corrections.roll_back(state, command)
        case c.Step():
            return stepping.step(state, command)
        case c.SetBreakpoints():
            return stepping.set_breakpoints(state, command)
        case c.EditNext():
            return stepping.edit_next(state, command)
        case c.SkipNext():
            return stepping.skip_next(state, command)
        case c.ReplaceResult():
            return stepping.replace_result(state, command)
        case c.WakeUp():
            return long_lived.wake(state, command)
        case c.Reschedule():
            return long_lived.reschedule(state, command)
        case c.SetAgenda():
            return long_lived.set_agenda(state, command)
        case c.ChangeDesk():
            return long_lived.change_desk(state, command)
        case _:
            assert_never(command)


def _pause(state: State) -> list[e.Event]:
    if state.ended or state.pausing:
        return []
    if (state.hold and state.hold.behind) or state.status == "sleeping":  # it would otherwise start by itself
        return [e.PauseRequested(), e.RunHeld(reason="paused", detail="Paused by you.")]
    return [e.PauseRequested()]


def _resume(state: State, command: c.Resume) -> list[e.Event]:
    if state.ended:
        return []
    hold = state.hold
    liftable = hold is not None and not hold.behind and hold.reason not in ("gate", "question")
    repooled = command.pool and state.config.pool and command.pool != state.config.pool
    return [
        *([e.LimitsChanged(limits=state.config.limits, pool=command.pool)] if repooled else []),
        *_new_limits(state, command.caps),
        *([e.RunResumed()] if state.pausing or state.stepping or liftable else []),
    ]


def _new_limits(state: State, caps: c.Caps) -> list[e.Event]:
    for name, value in caps:
        if value is not None and not value > 0:
            raise BadInput(f"The limit {name.replace('nano_', '').replace('_', '-')} must be above zero.")
    limits = caps.over(state.config.limits)
    if limits.max_nano_usd is not None:
        budget.require_prices(state.config.models)
    return [] if limits == state.config.limits else [e.LimitsChanged(limits=limits)]


def _configure(state: State, command: c.Configure) -> list[e.Event]:
    config = state.config
    added, removed = (
        [Rule(effect=rule.effect, pattern=check_pattern(rule.pattern)) for rule in rules]
        for rules in (command.add_rules, command.remove_rules)
    )
    for rule in removed:
        if rule not in config.rules:
            raise BadInput(f"The run has no {rule.effect} rule {rule.pattern!r}.")
    protect = config.protect if command.protect is None else command.protect
    changed = e.ControlsChanged(
        autonomy=command.autonomy or config.autonomy,
        reviews=config.reviews if command.reviews is None else tuple(dict.fromkeys(command.reviews)),
        away_seconds=config.away_seconds if command.away_seconds is None else command.away_seconds or None,
        rules=tuple(rule for rule in dict.fromkeys((*config.rules, *added)) if rule not in removed),
        protect=tuple(dict.fromkeys(check_glob(glob, config.workdir) for glob in protect)),
    )
    if why := agents.refusal(config.model_copy(update=dict(changed))):
        raise BadInput(why)
    return [] if all(getattr(config, name) == value for name, value in changed) else [changed]


def _unsay(state: State, which: str | None) -> list[e.Event]:
    chosen = [given for given in state.guidance.values() if which is None or which.strip() in (given.id, given.text)]
    if not chosen:
        standing = "; ".join(f"{given.id}: {one_line(given.text, 60)}" for given in state.guidance.values())
        raise BadInput(f"There is no such guidance. In force: {standing}" if standing else "No guidance is in force.")
    return [e.GuidanceWithdrawn(id=given.id, text=given.text) for given in chosen]
