"""Many tools, behind two. Schemas arrive as results, so loading one changes nothing that the prompt starts with."""

import json
import math
import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from workbench.api.tools import Output
from workbench.core.calling.indirection import FIND_TOOLS, USE_TOOL
from workbench.core.calling.schema import parameters
from workbench.core.messages import Json, ToolSpec
from workbench.core.text import count
from workbench.tools.base import ToolError, parsed

MOST_AT_ONCE = 30
_MOST_FOUND, _MOST_NAMED = 5, 20
_ROOM = 10_000  # characters of schemas in one result
_NAMES_ROOM = 4000


class _Find(BaseModel):
    query: str = Field(description="Words for what you want to do, or tools' names.")


class _Use(BaseModel):
    name: str
    arguments: Json = Field(default_factory=dict, description="As the tool's schema says.")


def catalogue_specs(deferred: Sequence[ToolSpec]) -> list[ToolSpec]:
    servers: dict[str, list[str]] = {}
    for spec in deferred:
        server, _, tool = spec.name.removeprefix("mcp__").partition("__")
        servers.setdefault(server, []).append(tool)
    room = _NAMES_ROOM // len(servers)
    lines = [f"mcp__{server}__ ({count(len(tools), 'tool')}): {_cut(tools, room)}" for server, tools in servers.items()]
    find = f"Search {len(deferred)} further tools, and get their schemas. Then call one with {USE_TOOL}.\n"
    use = f"Call a tool whose schema you got from {FIND_TOOLS}."
    return [
        ToolSpec(name=FIND_TOOLS, description=find + "\n".join(lines), parameters=parameters(_Find)),
        ToolSpec(name=USE_TOOL, description=use, parameters=parameters(_Use)),
    ]


def answer(name: str, arguments: Json, specs: Sequence[ToolSpec]) -> Output:
    if name == USE_TOOL:  # a sound one has become the call that it names, so that rules and gates see that
        parsed(_Use, arguments)
        raise ToolError(f"There is no such tool. Give its whole name, as {FIND_TOOLS} shows it.", "invalid")
    ranked = _ranked(parsed(_Find, arguments).query, specs)
    if not ranked:
        return Output("No tool fits. Try other words, or a name from this tool's description.")
    lines: list[str] = []
    for spec in ranked[:_MOST_FOUND]:
        line = json.dumps(spec.model_dump(exclude={"changes_files"}), ensure_ascii=False)
        if lines and sum(map(len, lines)) + len(line) > _ROOM:
            break
        lines.append(line)
    if rest := ranked[len(lines) : len(lines) + _MOST_NAMED]:
        lines.append(f"These also fit: {', '.join(spec.name for spec in rest)}")
    return Output("\n".join(lines), untrusted=True)


def _ranked(query: str, specs: Sequence[ToolSpec]) -> list[ToolSpec]:
    """A whole name first; then by the query's words, where a rare one, or one in the name, counts for more."""
    names = set(re.findall(r"[\w-]+", query))
    words = [(_words(spec.name), _words(spec.description)) for spec in specs]
    scores = [1000.0 * (spec.name in names or spec.name.split("__", 2)[-1] in names) for spec in specs]
    for word in _words(query) - {"mcp"}:
        hits = [3 * (word in name) + (word in about) for name, about in words]
        weight = math.log(1 + len(specs) / (sum(map(bool, hits)) or 1))
        scores = [score + hit * weight for score, hit in zip(scores, hits, strict=True)]
    return [spec for score, spec in sorted(zip(scores, specs, strict=True), key=lambda pair: -pair[0]) if score]


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced)}


def _cut(names: Sequence[str], room: int) -> str:
    text = ", ".join(names)
    return text if len(text) <= room else f"{text[:room].rpartition(',')[0]}, …"
