"""A request cut into parts that a person can name, weigh and compare."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Literal

from pydantic_core import to_json

from workbench.core.calling.calls import subject
from workbench.core.deciding import sizes
from workbench.core.messages import AssistantMessage, Request, Text, Thinking, ToolCall, ToolMessage
from workbench.core.text import count, one_line
from workbench.workspace.changes.linediff import hunks

Group = Literal["System prompt", "Tool schemas", "Briefing", "Replies", "Tool results", "Guidance and notes"]


@dataclass(frozen=True)
class Part:
    key: str  # the same part has the same key in the next request
    group: Group
    title: str
    text: str
    size: int  # in bytes, with an allowance for images
    tokens: int = 0  # an estimate
    change: Literal["same", "new", "changed", "removed"] = "new"
    diff: str = ""  # if it changed


def parts_of(request: Request, turn: int) -> Iterator[Part]:
    yield _part("system", "System prompt", "System prompt", request.system)
    if request.tools:
        specs = [tool.model_dump(exclude={"changes_files"}) for tool in request.tools]
        part = _part("tools", "Tool schemas", f"Schemas of {count(len(specs), 'tool')}", json.dumps(specs))
        yield replace(part, text=_indented(specs))
    calls: dict[str, ToolCall] = {}
    for place, message in enumerate(request.messages):
        if isinstance(message, AssistantMessage):
            own = {block.id: block for block in message.blocks if isinstance(block, ToolCall)}
            calls |= own
            text = "\n\n".join(map(_spelled, message.blocks))
            title = f"Reply: {one_line(', '.join(call.name for call in own.values()) or text)}"
            yield Part(f"{turn} reply {list(own) or text}", "Replies", title, text, sizes.of_blocks(message.blocks))
        elif isinstance(message, ToolMessage):
            call = calls[message.call_id]
            title = one_line(f"{'Error' if message.is_error else 'Result'}: {call.name} {subject(call)}")
            text = message.text + "".join(f"\n[an image, {image.media_type}]" for image in message.images)
            size = sizes.of_result(message.text, len(message.images))
            yield Part(f"{turn} result {call.id}", "Tool results", title, text, size)
        elif place == 0:
            yield _part("briefing", "Briefing", "Briefing" if request.tools else "Steps to summarise", message.text)
        else:
            yield _part(f"note {message.text}", "Guidance and notes", one_line(message.text), message.text)


def weighed(parts: Sequence[Part], total: int) -> list[Part]:
    """Shares `total` out by size. The shares add up to it exactly."""
    ends = list(accumulate((part.size for part in parts), initial=0))
    bounds = pairwise(round(total * end / ends[-1]) for end in ends)
    return [replace(part, tokens=high - low) for part, (low, high) in zip(parts, bounds, strict=True)]


def compared(parts: Sequence[Part], earlier: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    """The parts, each marked with how it differs; and those that are gone."""
    before: dict[str, list[Part]] = {}
    for part in earlier:
        before.setdefault(part.key, []).append(part)
    marked = [_against(part, before[part.key].pop(0)) if before.get(part.key) else part for part in parts]
    return marked, [replace(part, change="removed") for left in before.values() for part in left]


def _against(part: Part, old: Part) -> Part:
    if part.text == old.text:
        return replace(part, change="same")
    lines = ([f"{line}\n" for line in each.text.split("\n")] for each in (old, part))
    return replace(part, change="changed", diff="".join(hunks(*lines)))


def _part(key: str, group: Group, title: str, text: str) -> Part:
    return Part(key, group, title, text, sizes.of_result(text, 0))


def _indented(value: object) -> str:
    """Python's own way of indenting is slow, and leaves cycles for the collector."""
    try:
        return to_json(value, indent=2).decode()
    except ValueError:  # half a surrogate pair, or very deep nesting
        return json.dumps(value, indent=2, ensure_ascii=False)


def _spelled(block: Text | Thinking | ToolCall) -> str:
    if isinstance(block, ToolCall):
        return f"{block.name}({block.broken or _indented(block.arguments)})"
    return f"[thinking] {block.text}" if isinstance(block, Thinking) else block.text
