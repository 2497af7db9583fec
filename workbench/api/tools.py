"""Tools from outside the product: an MCP server's, a plugin's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, Protocol

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from workbench.core.frozen import Frozen
from workbench.core.inputs.typed import ANY_CASE, Seconds
from workbench.core.messages import Json, Role
from workbench.core.results import Outcome, Page


@dataclass(frozen=True)
class Offer:
    """One tool. Its name is letters, digits, `_` and `-`, 64 at most, and nobody else's."""

    name: str
    description: str
    parameters: Json = field(default_factory=lambda: {"type": "object", "properties": {}})  # JSON Schema
    # Only such a tool is given to the auditor, passes `ask` without a gate, and is run again after a crash.
    read_only: bool = False


@dataclass(frozen=True)
class Output:
    """What a call gives. The workplace hides secrets in it, bounds the text, and fits and stores the images."""

    text: str = ""
    images: tuple[bytes, ...] = ()  # files in any common format
    outcome: Outcome = "ok"
    untrusted: bool = False  # others wrote it, so the model is told to take no orders from it
    page: Page | None = None  # that the call has stored, for the auditor


class Toolbox(Protocol):
    """An exception fails the call, or leaves the tools out of one turn. It never ends the run."""

    @property
    def name(self) -> str:
        """For messages about it."""

    async def tools(self, role: Role) -> Sequence[Offer]:
        """Asked when a turn of the executor or the auditor opens. A fixed order keeps the prompt's cache."""

    async def call(self, role: Role, name: str, arguments: Json) -> Output:
        """The arguments are as the model gave them. Stop and the run's command time-out cancel the call."""

    async def close(self) -> None:
        """Ends its processes. It may be used again afterwards."""


class McpServer(Frozen):
    """An entry of `.mcp.json`: a command that speaks on its standard streams, or the URL of streamable HTTP."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, coerce_numbers_to_str=True)

    name: str
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict)
    disabled: bool = False
    roles: tuple[Annotated[Literal["executor", "auditor"], ANY_CASE], ...] = ("executor", "auditor")
    read_only: tuple[str, ...] = ()  # globs of tools that only look, though the server does not say so
    start_seconds: Annotated[Seconds, Field(gt=0)] = 30
    call_seconds: Annotated[Seconds, Field(gt=0)] | None = 60  # the run's command time-out holds too
