"""A call made through `use_tool` is, for rules, gates and the log, a call of the tool that it names."""

import contextlib
import json
from collections.abc import Container

from workbench.core.messages import ToolCall

FIND_TOOLS, USE_TOOL = "find_tools", "use_tool"


def direct(call: ToolCall, tools: Container[str]) -> ToolCall:
    name, arguments = call.arguments.get("name"), call.arguments.get("arguments") or {}
    if call.name != USE_TOOL or not isinstance(name, str) or not name.startswith("mcp__") or name not in tools:
        return call
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return call.model_copy(update={"name": name, "arguments": arguments}) if isinstance(arguments, dict) else call
