"""A server's tools and results, in a form that every provider accepts."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from workbench.api.tools import McpServer, Offer, Output
from workbench.core.messages import Json
from workbench.core.text import excerpt

if TYPE_CHECKING:
    from mcp import types

_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 2000
_UNIONS = ("anyOf", "oneOf", "allOf")


def offers(server: McpServer, tools: Sequence[types.Tool]) -> dict[str, Offer]:
    """By the server's own names, sorted, since a server may list them in any order."""
    found: dict[str, Offer] = {}
    for tool in sorted(tools, key=lambda tool: tool.name):
        marked = bool(tool.annotations and tool.annotations.read_only_hint)
        found[tool.name] = Offer(
            legal_name(server.name, tool.name),
            excerpt(tool.description or tool.title or tool.name, _LONGEST_DESCRIPTION),
            _plain_object(tool.input_schema),
            read_only=marked or any(fnmatchcase(tool.name, glob) for glob in server.read_only),
        )
    return found


def legal_name(server: str, tool: str) -> str:
    """A tool whose name had to change ends in a hash, so that two never become one. The server's part stays whole."""
    prefix = f"mcp__{_fitted(server, 32)}__"
    return prefix + _fitted(tool, _LONGEST_NAME - len(prefix))


def _fitted(name: str, room: int) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= room:
        return name
    return f"{plain[: room - 5]}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:4]}"


def _plain_object(schema: Json) -> Json:
    """Providers refuse a union at the top. The server checks the arguments anyway."""
    properties: Json = {}
    for part in (*(part for key in _UNIONS if isinstance(schema.get(key), list) for part in schema[key]), schema):
        if isinstance(part, dict) and isinstance(part.get("properties"), dict):
            properties |= part["properties"]
    kept = {key: value for key, value in schema.items() if key not in (*_UNIONS, "not", "enum", "$schema")}
    return {**kept, "type": "object", "properties": properties}


def output(result: types.CallToolResult) -> Output:
    lines, images = [], []
    for block in (each.model_dump(mode="json") for each in result.content):
        part = block.get("resource") or block
        kind = part.get("mime_type") or ""
        if isinstance(part.get("text"), str):
            lines.append(part["text"])
        elif block["type"] == "resource_link":
            lines.append(f"[A link to {part['uri']}: {part.get('description') or part['name']}]")
        elif block["type"] == "image" or kind.startswith("image/"):
            images.append(b"")  # which is reported as damaged
            with contextlib.suppress(ValueError):
                images[-1] = base64.b64decode(part.get("data") or part.get("blob") or "")
        else:
            lines.append(f"[Content of the type {kind or block['type']}, which cannot be shown.]")
    if not lines and result.structured_content is not None:
        lines.append(json.dumps(result.structured_content, ensure_ascii=False))
    return Output("\n".join(lines), tuple(images), "error" if result.is_error else "ok", untrusted=True)
