"""What a person can tell a run, and the events that each command becomes."""

from typing import Annotated, Literal, assert_never

from pydantic import Field

from workbench.core import events as e
from workbench.core.config import Limits
from workbench.core.endings import stop_run
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.state import State

LONGEST_MESSAGE = 100_000


class Caps(Frozen):
    """New limits. None leaves one as it is."""

    max_rounds: int | None = None
    max_tokens: int | None = None
    max_nano_usd: int | None = None

    def over(self, limits: Limits) -> Limits:
        return limits.model_copy(update=self.model_dump(exclude_none=True))


class Attend(Frozen):
    """Changes nothing. It only makes sure that a worker looks at the run."""

    verb: Literal["attend"] = "attend"


class Pause(Frozen):
    verb: Literal["pause"] = "pause"


class Resume(Frozen):
    verb: Literal["resume"] = "resume"
    caps: Caps = Field(default_factory=Caps)


class Stop(Frozen):
    verb: Literal["stop"] = "stop"


class AnswerQuestion(Frozen):
    verb: Literal["answer"] = "answer"
    text: str


class FollowUp(Frozen):
    verb: Literal["follow_up"] = "follow_up"
    text: str
    caps: Caps = Field(default_factory=Caps)


Command = Annotated[Attend | Pause | Resume | Stop | AnswerQuestion | FollowUp, Field(discriminator="verb")]


def interrupts(state: State, command: Command) -> bool:
    """Whether the action under way must be cancelled first."""
    return isinstance(command, Stop)


def events_for(state: State, command: Command) -> list[e.Event]:
    """Raises BadInput for a command that does not fit the run as it is now. No events: nothing to do."""
    match command:
        case Attend():
            return []
        case Pause():
            return _pause(state)
        case Resume():
            return _resume(state, command)
        case Stop():
            return [] if state.ended else stop_run(state)
        case AnswerQuestion():
            if not state.question:
                raise BadInput("The run has asked no question.")
            return [e.QuestionAnswered(text=message(command.text, "answer"))]
        case FollowUp():
            if not state.ended:
                raise BadInput("The run has not ended yet, so there is nothing to follow up.")
            return [*_new_limits(state, command.caps), e.FollowUpGiven(text=message(command.text, "follow-up"))]
        case _:
            assert_never(command)


def message(text: str, what: str) -> str:
    if not text.strip():
        raise BadInput(f"The {what} is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise BadInput(f"The {what} has {len(text):,} characters, and {LONGEST_MESSAGE:,} is the limit.")
    return text.strip()


def _pause(state: State) -> list[e.Event]:
    if state.ended or state.pausing:
        return []
    if state.hold and state.hold.behind:  # it would otherwise start by itself
        return [e.PauseRequested(), e.RunHeld(reason="paused", detail="Paused by you.")]
    return [e.PauseRequested()]


def _resume(state: State, command: Resume) -> list[e.Event]:
    if state.ended:
        return []
    events = _new_limits(state, command.caps)
    if state.question:  # only its answer lifts this hold
        return events
    return [*events, e.RunResumed()] if state.pausing or (state.hold and not state.hold.behind) else events


def _new_limits(state: State, caps: Caps) -> list[e.Event]:
    limits = caps.over(state.config.limits)
    if limits.max_nano_usd is not None:
        for model in state.config.models.all():
            if model.price is None:
                raise BadInput(
                    f"The price of {model.id} is unknown, so a money cap cannot be kept. Cap tokens instead."
                )
    return [] if limits == state.config.limits else [e.LimitsChanged(limits=limits)]
