"""What is said to and by a model, in a form that no wire owns."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from workbench.core.frozen import Frozen
from workbench.core.money import Usage

Role = Literal["manager", "executor", "auditor"]
ROLES: tuple[Role, ...] = ("manager", "executor", "auditor")
Json = dict[str, Any]


class _Block(Frozen):
    # What only the wire understands (a signature, encrypted reasoning, an item's id or phase).
    # It is echoed unchanged to the model that wrote it, and to no other.
    native: Json | None = None


class Text(_Block):
    type: Literal["text"] = "text"
    text: str


class Thinking(_Block):
    type: Literal["thinking"] = "thinking"
    text: str = ""


# "asks": it waits for our word. "unasked": it did not. "past": its result is all that is left to log.
Stage = Literal["asks", "unasked", "past"]


class AgentCall(Frozen):
    """What is known of a call that an outside agent program makes with a tool of its own."""

    stage: Stage = "asks"
    changes: bool = True
    writes: tuple[str, ...] = ()  # paths, for a call that has no canonical form
    reads: tuple[str, ...] = ()
    preview: str = ""


class ToolCall(_Block):
    type: Literal["tool_call"] = "tool_call"
    id: str  # the provider's own in a reply, where it may be empty or repeated; unique in a request
    name: str
    arguments: Json = Field(default_factory=dict)
    broken: str | None = None  # the raw arguments, when they were not a JSON object
    agent: AgentCall | None = None

    @property
    def is_made(self) -> bool:
        """Nothing can hold it back or change it any more."""
        return self.agent is not None and self.agent.stage != "asks"


Block = Annotated[Text | Thinking | ToolCall, Field(discriminator="type")]

# "length": cut at the output limit. "rejected": the provider could not make the reply fit the tools' schemas.
# "pause": an agent has not finished, but a cap or its time needs a look.
Stop = Literal["end", "length", "refusal", "rejected", "pause"]


class Reply(Frozen):
    blocks: tuple[Block, ...] = ()
    stop: Stop = "end"
    usage: Usage | None = None  # None: the server reported none
    nano_usd: int | None = None  # from an agent, whose cost does not follow from one price
    estimated: bool = False  # some of its tokens had no price, so that cost is too low until it reports its own


class Image(Frozen):
    media_type: str
    ref: str  # in the object store


class ToolSpec(Frozen):
    name: str
    description: str
    parameters: Json  # JSON Schema
    changes_files: bool = False  # a snapshot follows the call, and a crash never repeats it


@dataclass(frozen=True)
class UserMessage:
    text: str


@dataclass(frozen=True)
class AssistantMessage:
    blocks: tuple[Text | Thinking | ToolCall, ...]
    model: str  # "provider:name" of its writer


@dataclass(frozen=True)
class ToolMessage:
    """One result. All results of a reply follow it directly, in the order of its calls."""

    call_id: str
    text: str
    is_error: bool = False
    images: tuple[Image, ...] = ()


Message = UserMessage | AssistantMessage | ToolMessage


@dataclass(frozen=True)
class Seat:
    """What an agent needs to know of its turn, and how much of each limit is left."""

    tree: str
    seconds: float
    tokens: int | None = None
    nano_usd: int | None = None


@dataclass(frozen=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...]  # empty for a bookkeeping call, such as a summary
    max_output_tokens: int
    cache_key: str = ""  # the same for all requests that share a prefix
    role: Role = "executor"
    round: int = 0
    seat: Seat | None = None  # for an agent
    search: bool = False  # the provider may search the web, once


@dataclass(frozen=True)
class Delta:
    """A piece of a reply in the making. It is shown, never logged."""

    kind: Literal["text", "thinking", "tool_call"]
    text: str
    tool: str = ""


ProviderProblem = Literal[
    "transient",  # rate limit, overload, 5xx, dropped, stalled or cut: waiting mends it
    "auth",  # a missing or bad key, or no permission
    "quota",  # credit or quota is spent
    "context",  # the request is longer than the model's window
    "rejected",  # any other refusal of the request, such as an unknown model
]
