"""A run as a trainer needs it: each reply with its context, and what became of it."""

from dataclasses import dataclass, field
from typing import Literal

from workbench.core.messages import AssistantMessage, Json, Message, Role, ToolCall

PASSING_REWARD = 1.0
Judge = Literal["audit", "checks", "reward", "person"]  # a later one outranks an earlier one
Fault = Literal["edited", "denied", "refused", "malformed", "replaced", "not_run"]
# These say that the reply was wrong. The others only leave open whether it was right.
WRONG: tuple[Fault, ...] = ("edited", "denied", "refused", "malformed")
BY_THE_PERSON: tuple[Fault, ...] = ("edited", "denied", "replaced")


@dataclass(frozen=True)
class Outcome:
    verdict: Literal["passed", "failed", "regressed", "accepted", "rejected", "rolled_back"]
    judge: Judge

    @property
    def good(self) -> bool:
        return self.verdict in ("passed", "accepted")


@dataclass(frozen=True)
class Context:
    system_ref: str
    tools_ref: str
    messages: tuple[Message, ...]
    pictured: bool  # it holds an image


@dataclass(eq=False)
class Turn:
    run: str
    role: Role
    round: int
    steps: list["Step"] = field(default_factory=list)
    outcome: Outcome | None = None  # None: nothing has judged it
    reward: float | None = None
    fork_notes: set[str] = field(default_factory=set)  # that told the model of its new folder

    @property
    def failed_task(self) -> bool:
        return self.reward is not None and self.reward < PASSING_REWARD


@dataclass(eq=False)
class Step:
    turn: Turn = field(repr=False)
    seq: int  # of the reply
    key: str  # of the log up to here, so it is the same in every fork that inherits the reply
    context: Context
    reply: AssistantMessage
    folder: str
    scripted: bool
    imported: bool  # from another tool's record, which may not hold all that the model saw
    agent: bool
    fault: Fault | None = None
    edits: dict[int, Json] = field(default_factory=dict)  # the person's arguments, by the call's place
    denials: dict[int, str] = field(default_factory=dict)  # the person's reasons, likewise
    approved: set[int] = field(default_factory=set)

    @property
    def calls(self) -> list[ToolCall]:
        return [block for block in self.reply.blocks if isinstance(block, ToolCall)]

    def blame(self, fault: Fault) -> None:
        """What the person did outranks what the harness noticed, and a denial outranks an edit."""
        order: list[Fault | None] = [None, "not_run", "malformed", "refused", "replaced", "edited", "denied"]
        self.fault = max(self.fault, fault, key=order.index)
