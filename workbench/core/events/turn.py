"""What happens in a role's turn."""

from typing import Literal

from pydantic import Field

from workbench.core.events.base import Event, FilesEvent, Purpose
from workbench.core.messages import Block, Image, ProviderProblem, Role, Stop
from workbench.core.money import Usage
from workbench.core.results import Outcome, Page


class TurnStarted(Event):
    kind = "turn_started"
    role: Role
    system_ref: str  # the system prompt and the tools' schemas repeat, so they are stored once
    tools_ref: str
    tools: dict[str, bool]  # by name: whether it can change files
    opening: str
    fixed_bytes: int  # of our own prompt and schemas
    other_bytes: int
    window: int | None = None  # that the opening was cut to
    problems: tuple[str, ...] = ()  # why a server or a skill is left out


class ModelRequested(Event):
    """The request is the turn's events up to here; `core.history` puts it together again."""

    kind = "model_requested"
    role: Role
    purpose: Purpose = "turn"
    model: str
    reserved: Usage  # the worst case; its output is the call's limit
    reserved_nano_usd: int | None = None
    words: tuple[str, ...] = ()  # the ids of the guidance in it
    digest: str = ""  # of the recorded text in it, so that a replay notices a changed recording


class Billed(Event):
    role: Role
    purpose: Purpose = "turn"
    model: str
    usage: Usage = Field(default_factory=Usage)
    nano_usd: int | None = 0  # None: the price is unknown
    estimated: bool = False


class ModelReplied(Billed):
    kind = "model_replied"
    blocks: tuple[Block, ...]
    stop: Stop = "end"
    seconds: float = 0.0


class ModelFailed(Billed):
    kind = "model_failed"
    problem: ProviderProblem | Literal["interrupted"]
    message: str
    retry_at: float | None = None
    context_window: int | None = None


class ToolStarted(Event):
    kind = "tool_started"
    role: Role
    tool: str
    call_id: str
    subject: str = ""  # the command or the path; the reply holds all arguments
    digest: str = ""  # of those


class ToolFinished(FilesEvent):
    kind = "tool_finished"
    role: Role
    tool: str
    call_id: str
    index: int  # among the reply's calls, since a provider's ids may be missing or repeated
    subject: str = ""
    outcome: Outcome
    text: str
    images: tuple[Image, ...] = ()
    exit_code: int | None = None
    output_ref: str | None = None
    page: Page | None = None
    seconds: float = 0.0
    unasked: bool = False  # an agent made it without waiting for rules or gates


class AgentLeft(Billed, FilesEvent):
    """An agent's session has ended with its turn. This is what it used and changed after its last logged call."""

    kind = "agent_left"
    calls: tuple[str, ...] = ()  # that it made unasked meanwhile


class TurnNoted(Event):
    """The harness tells the model something."""

    kind = "turn_noted"
    role: Role
    topic: Literal["no_call", "limit", "loop", "files", "fork", "wake"]
    text: str


class OutputDropped(Event):
    """Tool results up to `through` leave the context, and later ones are cut to `clip` characters."""

    kind = "output_dropped"
    role: Role
    through: int
    clip: int | None = None
    bytes_left: int


class SummaryPlanned(Event):
    kind = "summary_planned"
    role: Role
    through: int
    request_bytes: int
    bytes_left: int  # without the summary


class ContextSummarised(Event):
    kind = "context_summarised"
    role: Role
    through: int
    summary: str


class TurnEnded(Event):
    kind = "turn_ended"
    role: Role
    outcome: Literal["answered", "timeout", "no_answer", "restarted", "interrupted"]
    detail: str = ""


class CallLocated(Event):
    """A file tool's path leads elsewhere through a link, so rules must judge that place too."""

    kind = "call_located"
    index: int
    path: str
