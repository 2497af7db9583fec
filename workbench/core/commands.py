"""What a person can tell a run."""

from typing import Annotated, Literal

from pydantic import Field

from workbench.core.agenda import Source, Standing, Triggers
from workbench.core.breakpoints import Breakpoint, Stride
from workbench.core.config import Autonomy, Limits, Pool, Review
from workbench.core.desk import Drawer, Item
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.messages import Json
from workbench.core.plan_edits import PlanEdit
from workbench.core.policy.rules import Rule

LONGEST_MESSAGE = 100_000


class Caps(Frozen):
    """New limits. None leaves one as it is."""

    max_rounds: int | None = None
    max_tokens: int | None = None
    max_nano_usd: int | None = None
    max_seconds: float | None = None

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
    pool: Pool | None = None  # the one that it shares, with a new amount


class Stop(Frozen):
    verb: Literal["stop"] = "stop"


class AnswerQuestion(Frozen):
    verb: Literal["answer"] = "answer"
    text: str


class FollowUp(Frozen):
    verb: Literal["follow_up"] = "follow_up"
    text: str
    caps: Caps = Field(default_factory=Caps)


class Approve(Frozen):
    verb: Literal["approve"] = "approve"
    gate: str | None = None  # None: the only one that is open
    arguments: Json | None = None  # in place of the call's own
    outside: bool | None = None  # whether this one call may leave the sandbox; None: if it needs to
    always: bool = False  # and the gate's narrow rules join the run's


class Deny(Frozen):
    verb: Literal["deny"] = "deny"
    gate: str | None = None
    reason: str = ""


class Configure(Frozen):
    """None leaves a setting as it is."""

    verb: Literal["configure"] = "configure"
    autonomy: Autonomy | None = None
    reviews: tuple[Review, ...] | None = None
    away_seconds: float | None = None  # 0 turns the away policy off
    add_rules: tuple[Rule, ...] = ()
    remove_rules: tuple[Rule, ...] = ()
    protect: tuple[str, ...] | None = None
    caps: Caps = Field(default_factory=Caps)


class Say(Frozen):
    verb: Literal["say"] = "say"
    text: str
    once: bool = False
    interrupt: bool = False  # the model call under way is cut short, and made again with this


class Unsay(Frozen):
    verb: Literal["unsay"] = "unsay"
    guidance: str | None = None  # its id or its text; None: all of it


class Constrain(Frozen):
    verb: Literal["constrain"] = "constrain"
    text: str


class EditPlan(Frozen):
    verb: Literal["edit_plan"] = "edit_plan"
    edits: tuple[PlanEdit, ...]
    base_revision: int | None = None  # of the plan that the person was looking at


class Overrule(Frozen):
    """Accepts work that failed, or rejects work that passed."""

    verb: Literal["overrule"] = "overrule"
    node: str | None  # None: the closing audit
    reason: str
    accept: bool | None = None  # None: whichever is the opposite of its verdict


class Retract(Frozen):
    verb: Literal["retract"] = "retract"
    fact: str
    reason: str = ""


class RollBackRound(Frozen):
    verb: Literal["roll_back"] = "roll_back"
    number: int | None = None  # None: the last round that failed its audit
    git: bool = False


class Step(Frozen):
    verb: Literal["step"] = "step"
    stride: Stride = "into"


class SetBreakpoints(Frozen):
    verb: Literal["set_breakpoints"] = "set_breakpoints"
    add: tuple[Breakpoint, ...] = ()  # one that is there already is replaced, which turns it on or off
    remove: tuple[Breakpoint, ...] = ()


class EditNext(Frozen):
    verb: Literal["edit_next"] = "edit_next"
    arguments: Json  # of the pending call; for a turn's first model call, its "briefing"
    moves: int | None = None  # of the state that the person was looking at


class SkipNext(Frozen):
    """Skipping a model call ends the role's turn."""

    verb: Literal["skip_next"] = "skip_next"
    result: str | None = None  # for the model, as if the call had given it
    moves: int | None = None


class ReplaceResult(Frozen):
    verb: Literal["replace_result"] = "replace_result"
    text: str
    seq: int | None = None  # None: the latest


class WakeUp(Frozen):
    verb: Literal["wake"] = "wake"
    text: str | None = None  # None: no event; a sleeper wakes now, whatever its cap on wakes
    source: Source = "message"


class Reschedule(Frozen):
    verb: Literal["reschedule"] = "reschedule"
    until: float


class SetAgenda(Frozen):
    """None leaves a part as it is."""

    verb: Literal["set_agenda"] = "set_agenda"
    triggers: Triggers | None = None
    standing: Standing | None = None


class ChangeDesk(Frozen):
    verb: Literal["change_desk"] = "change_desk"
    put: tuple[Item, ...] = ()
    remove: tuple[tuple[Drawer, str], ...] = ()  # by id
    mark_read: tuple[str, ...] = ()  # ids in the outbox


Command = Annotated[
    Attend
    | Pause
    | Resume
    | Stop
    | AnswerQuestion
    | FollowUp
    | Approve
    | Deny
    | Configure
    | Say
    | Unsay
    | Constrain
    | EditPlan
    | Overrule
    | Retract
    | RollBackRound
    | Step
    | SetBreakpoints
    | EditNext
    | SkipNext
    | ReplaceResult
    | WakeUp
    | Reschedule
    | SetAgenda
    | ChangeDesk,
    Field(discriminator="verb"),
]


def message(text: str, what: str) -> str:
    if not text.strip():
        raise BadInput(f"The {what} is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise BadInput(f"The {what} has {len(text):,} characters, and {LONGEST_MESSAGE:,} is the limit.")
    return text.strip()
