"""Codex's items as our calls and results."""

import shlex
from pathlib import Path

from workbench.agents.commands import from_workspace, unwrapped
from workbench.api.agent import Call
from workbench.core.messages import Json
from workbench.core.money import Usage
from workbench.core.results import ToolResult

_NO_CALLS = {"userMessage", "agentMessage", "reasoning", "plan", "hookPrompt", "contextCompaction", "sleep"}
_LOOKING = {"imageView": "view_image", "webSearch": "web_search"}
_BOOKKEEPING = {"id", "type", "status", "startedAtMs", "completedAtMs", "durationMs", "result", "results", "error"}


def call_of(item: Json, workspace: Path, server: str | None) -> Call | None:
    """None for what is no call, and for a call of the tools that `server` serves."""
    kind, key = item["type"], item["id"]
    if kind in _NO_CALLS or (kind == "mcpToolCall" and item["server"] == server):
        return None
    if kind == "commandExecution":
        native = {"command": item["command"], "cwd": item.get("cwd")}
        return Call(
            key, "shell", {"command": from_workspace(_script(item["command"]), native["cwd"], workspace)}, native
        )
    if kind == "fileChange":
        return _patch(key, item["changes"], workspace)
    if kind == "mcpToolCall":  # its own tools for MCP resources
        return Call(key, item["tool"], {"arguments": item.get("arguments")}, changes=False)
    arguments = {name: value for name, value in item.items() if name not in _BOOKKEEPING and value is not None}
    reads = (item["path"],) if kind == "imageView" else ()
    return Call(key, _LOOKING.get(kind) or kind, arguments, reads=reads, changes=kind not in _LOOKING)


def result_of(item: Json) -> ToolResult:
    failed = item.get("status") in ("failed", "declined")
    if item["type"] == "commandExecution":
        code, output = item.get("exitCode"), item.get("aggregatedOutput") or ""
        text = f"{output.rstrip()}\n[Exit code {code}]".lstrip("\n") if code else output or "[No output]"
        return ToolResult(outcome="error" if failed or code else "ok", text=text, exit_code=code)
    if failed:
        return ToolResult(outcome="error", text=(item.get("error") or {}).get("message") or "Codex could not do it.")
    return ToolResult(text="The patch is applied." if item["type"] == "fileChange" else "Done.")


def usage_of(counts: Json) -> Usage:
    return Usage(
        input_tokens=counts.get("inputTokens") or 0,
        cached_tokens=counts.get("cachedInputTokens") or 0,
        cache_write_tokens=counts.get("cacheWriteInputTokens") or 0,
        output_tokens=counts.get("outputTokens") or 0,
    )


def _script(command: str) -> str:
    try:
        return unwrapped(shlex.split(command))
    except ValueError:
        return command


def _patch(key: str, changes: list[Json], workspace: Path) -> Call:
    paths, diffs = [], []
    for change in changes:
        kind, text = change["kind"]["type"], change["diff"]
        old = _near(change["path"], workspace)
        new = _near(change["kind"].get("move_path") or old, workspace)
        if kind == "add" and len(changes) == 1:
            return Call(key, "write_file", {"path": new, "content": text}, {"changes": changes})
        if kind != "update":  # its text is then the whole file
            lines, sign = text.splitlines(), "+" if kind == "add" else "-"
            span = f"-0,0 +1,{len(lines)}" if kind == "add" else f"-1,{len(lines)} +0,0"
            text = f"@@ {span} @@\n" + "".join(f"{sign}{line}\n" for line in lines)
        before, after = "/dev/null" if kind == "add" else f"a/{old}", "/dev/null" if kind == "delete" else f"b/{new}"
        diffs.append(f"--- {before}\n+++ {after}\n{text.rstrip(chr(10))}\n")
        paths += [old, new]
    writes, diff = tuple(dict.fromkeys(paths)), "".join(diffs)
    return Call(key, "apply_patch", {"path": ", ".join(writes), "diff": diff}, writes=writes, preview=diff)


def _near(path: str, workspace: Path) -> str:
    return path.removeprefix(f"{workspace}/")
