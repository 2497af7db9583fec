"""One thing that an agent wants from the engine, or has done, and how it reads in the log."""

import asyncio
import os
import re
import uuid
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from workbench.api.agent import Call
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.messages import AgentCall, Json, Stage, Text, Thinking, ToolCall
from workbench.core.results import ToolResult
from workbench.core.text import excerpt

CANONICAL = {"shell": True, "write_file": True, "edit_file": True, "read_file": False, "search": False}  # changes files
_LONGEST_PREVIEW = 60_000


def _future() -> asyncio.Future[Any]:
    return asyncio.get_running_loop().create_future()


@dataclass(eq=False)
class Step:
    kind: Literal[
        "ask",  # for a call of its own; `answer` takes Allow or Deny
        "made",  # a call that needs no word from us any more
        "served",  # a call of one of our tools; `answer` takes a ToolMessage
        "idle",  # its reply has ended, maybe with a call in JSON; `answer` takes the next message
        "pause",  # nothing, but a cap or its time needs a look
    ]
    call: ToolCall | None = None
    said: tuple[Text | Thinking, ...] = ()  # before it
    answer: asyncio.Future[Any] = field(default_factory=_future)
    result: asyncio.Future[ToolResult] = field(default_factory=_future)
    notes: asyncio.Future[str] = field(default_factory=_future)
    logged: str | None = None  # the text of its result, as the engine got it


def settle(future: asyncio.Future[Any], value: object) -> bool:
    """False if the agent has stopped waiting for it."""
    if future.done():
        return False
    future.set_result(value)
    return True


def served_call(name: str, arguments: Json) -> ToolCall:
    return ToolCall(id=f"agent_{uuid.uuid4().hex[:16]}", name=name, arguments=arguments)


def own_call(call: Call, stage: Stage, ours: Container[str], folder: Path | None) -> ToolCall:
    """`folder` is the real workspace, if the call works on it."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", call.name)[:56] or "tool"
    if name in ours or name in ENDS_TURN:  # or the engine would take it for that tool of ours
        name = f"agent_{name}"
    about = AgentCall(
        stage=stage,
        changes=CANONICAL.get(name, call.changes or bool(call.writes)),
        writes=_with_targets(call.writes, folder),
        reads=_with_targets(call.reads, folder),
        preview=excerpt(call.preview, _LONGEST_PREVIEW),
    )
    return served_call(name, call.arguments).model_copy(update={"native": call.native or None, "agent": about})


def _with_targets(paths: tuple[str, ...], folder: Path | None) -> tuple[str, ...]:
    """Rules must judge where a link leads, too."""
    if folder is None:
        return paths
    whole = (os.path.normpath(folder / path) for path in paths if "\0" not in path)
    return (*paths, *(real for path in whole if (real := os.path.realpath(path)) != path))
