"""Claude Code's tools, in our terms and back."""

import json
import re
from typing import Any

from workbench.api.agent import Call
from workbench.core.messages import Json, Role
from workbench.core.results import ToolResult

_LOOKING = ("Read", "Glob", "Grep")
# Not its subagents and web tools: their usage and pages would pass the log by. Ours are served in their place.
TOOLS: dict[Role, tuple[str, ...]] = {
    "manager": _LOOKING,
    "executor": ("Bash", "Write", "Edit", "NotebookEdit", *_LOOKING),
    "auditor": ("Bash", *_LOOKING),
}
# Our name for the tool, and for each of its arguments.
_CANONICAL = {
    "Bash": ("shell", {"command": "command", "timeout": "timeout"}),
    "Write": ("write_file", {"file_path": "path", "content": "content"}),
    "Edit": ("edit_file", {"file_path": "path", "old_string": "old", "new_string": "new", "replace_all": "all"}),
    "Read": ("read_file", {"file_path": "path", "offset": "start", "limit": "lines"}),
    "Grep": ("search", {"pattern": "pattern", "path": "path", "glob": "glob"}),
}
_ANY_CASE = "(?i)"


def canonical(call_id: str, tool: str, given: Json) -> Call:
    native = {"tool": tool, "input": given}
    if tool == "Glob":
        return Call(call_id, tool, given, native, reads=(str(given.get("path") or "."),), changes=False)
    if tool == "NotebookEdit":
        return Call(call_id, tool, given, native, writes=(str(given.get("notebook_path", "")),))
    if tool not in _CANONICAL:
        return Call(call_id, tool, given, native)
    name, names = _CANONICAL[tool]
    arguments = {ours: given[theirs] for theirs, ours in names.items() if given.get(theirs) is not None}
    if isinstance(arguments.get("timeout"), int | float):
        arguments["timeout"] /= 1000
    if tool == "Grep" and given.get("-i"):
        arguments["pattern"] = f"{_ANY_CASE}{arguments.get('pattern', '')}"
    return Call(call_id, name, arguments, native)


def edited(tool: str, given: Json, arguments: Json) -> Json:
    """Its own input, with the person's canonical arguments in it."""
    if tool not in _CANONICAL:
        return arguments
    names = _CANONICAL[tool][1]
    kept = {name: value for name, value in given.items() if name not in names and name != "-i"}
    changed = kept | {theirs: arguments[ours] for theirs, ours in names.items() if arguments.get(ours) is not None}
    if isinstance(changed.get("timeout"), int | float):
        changed["timeout"] = round(changed["timeout"] * 1000)
    return changed


def success(tool: str, response: Any) -> ToolResult:
    """From what a PostToolUse hook is given."""
    if not isinstance(response, dict):
        return ToolResult(text=str(response))
    if tool == "Bash":
        output = "\n".join(filter(None, (response.get("stdout"), response.get("stderr"))))
        # It takes exit code 1 of grep, diff and the like for a success, and then says what that means.
        meaning = response.get("returnCodeInterpretation")
        text = "\n".join(filter(None, (output, meaning and f"[{meaning}]"))) or "[No output]"
        return ToolResult(outcome="timeout" if response.get("interrupted") else "ok", text=text)
    if tool in ("Write", "Edit", "NotebookEdit"):
        return ToolResult(text=f"Wrote {response.get('filePath') or response.get('notebook_path')}.")
    if tool == "Read":
        return ToolResult(text=str(response.get("file", {}).get("content", f"[{response.get('type')}]")))
    if tool in ("Grep", "Glob"):
        return ToolResult(text=response.get("content") or "\n".join(response.get("filenames", ())) or "No matches.")
    return ToolResult(text=json.dumps(response, ensure_ascii=False))


def failure(text: str) -> ToolResult:
    code = re.match(r"Exit code (\d+)", text)
    late = re.match(r"(Exit code \d+\n)?Command timed out", text)
    return ToolResult(outcome="timeout" if late else "error", text=text, exit_code=int(code[1]) if code else None)
