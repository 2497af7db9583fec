"""What a tool is, and what it works with."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from workbench.core.calling.schema import explain, parameters
from workbench.core.config import RunConfig
from workbench.core.messages import Json, Role, ToolSpec
from workbench.core.results import Outcome, ToolResult

if TYPE_CHECKING:
    from workbench.api.workplace import View
    from workbench.store.objects import ObjectStore
    from workbench.workspace.site import Site

Arguments = TypeVar("Arguments", bound=BaseModel)


class ToolError(Exception):
    """Ends a call. The message goes to the model, so it says what to do instead."""

    def __init__(self, message: str, outcome: Outcome = "error") -> None:
        super().__init__(message)
        self.message = message
        self.outcome = outcome


class FileAccess(Protocol):
    """The files as the role's shell sees them. Every method blocks, and may raise ToolError or OSError.

    A path may be relative to the workspace, absolute, or start with `~`.
    """

    def resolve_read(self, path: str) -> Path:
        """The host path to read, with every link followed. It need not exist."""

    def resolve_write(self, path: str) -> Path:
        """The host path to write, with every link followed. Neither it nor its folders need exist."""

    def locate(self, path: str) -> str | None:
        """Where the path leads, relative to the workspace if it lies inside. None if it leads nowhere."""

    def listdir(self, path: str) -> list[tuple[str, bool]]:
        """Sorted names, each with whether it is a real folder (a link to one is not)."""


@dataclass(frozen=True)
class ToolContext:
    objects: ObjectStore
    config: RunConfig
    files: FileAccess
    secrets: Sequence[str] = ()  # the values to hide in whatever is shown or stored
    site: Site | None = None  # where commands run; the file tools do without
    view: View | None = None
    outside: bool = False  # the person let this call's command out of the sandbox


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Arguments, ToolContext], Awaitable[ToolResult]]
    roles: tuple[Role, ...]
    changes_files: bool = False
    diff: Callable[[Arguments, ToolContext], str] | None = None  # what `run` would change; blocks

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(
            name=self.name,
            description=self.description,
            parameters=parameters(self.arguments),
            changes_files=self.changes_files,
        )

    async def call(self, arguments: Json, context: ToolContext) -> ToolResult:
        """Runs the tool on a model's raw arguments. A wrong call or a ToolError becomes a result."""
        try:
            return await self.run(self._parse(arguments), context)
        except ToolError as error:
            return ToolResult(outcome=error.outcome, text=error.message)

    def preview(self, arguments: Json, context: ToolContext) -> str:
        """Blocks, and changes nothing."""
        try:
            return self.diff(self._parse(arguments), context) if self.diff else ""
        except ToolError as error:
            return f"This call would fail. {error.message}"

    @property
    def usage(self) -> str:
        return f"{self.name}({_signature(self.arguments)})"

    def _parse(self, arguments: Json) -> Arguments:
        return parsed(self.arguments, arguments, self.name)


def parsed(shape: type[Arguments], arguments: Json, name: str = "") -> Arguments:
    try:
        # Models often spell "left out" as null.
        return shape.model_validate({key: value for key, value in arguments.items() if value is not None})
    except ValidationError as error:
        usage = f"as {name}({_signature(shape)})" if name else f"with {_signature(shape)}"
        message = f"Nothing ran, because the arguments are wrong: {explain(error)}\nCall it {usage}."
        raise ToolError(message, "invalid") from None


def _signature(shape: type[BaseModel]) -> str:
    schema = parameters(shape)
    return ", ".join(
        f"{name}{'' if name in schema.get('required', ()) else '?'}: {each.get('type', 'any')}"
        for name, each in schema.get("properties", {}).items()
    )
