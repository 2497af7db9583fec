"""What ACP tells of a tool call, as our call and result. Nearly all of its fields are optional."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.agents.commands import from_workspace, unwrapped
from workbench.agents.steps import CANONICAL
from workbench.api.agent import Call
from workbench.core.abilities import NOTE_TAKING
from workbench.core.messages import Json
from workbench.core.results import ToolResult
from workbench.workspace.changes.linediff import hunks

_LOOKING = ("read", "search", "think", "fetch", "switch_mode")
_PATCHED = re.compile(r"(?m)^\s*\*\*\*\s*(?:(?:Add|Update|Delete|Move)\s+File|Move to):\s*(.+?)(?:\s*->\s*(.+?))?\s*$")


@dataclass
class Sighting:
    """All that the agent has said of one call so far."""

    id: str
    first_title: str = ""  # often the tool's name, which later ones replace
    title: str = ""
    kind: str = "other"
    status: str = ""
    arguments: Json = field(default_factory=dict)
    locations: list[str] = field(default_factory=list)
    diffs: list[Json] = field(default_factory=list)
    text: str = ""
    output: Any = None

    def add(self, update: Json) -> None:
        self.title, self.kind = update.get("title") or self.title, update.get("kind") or self.kind
        self.first_title = self.first_title or update.get("name") or self.title
        self.status, self.output = update.get("status") or self.status, update.get("rawOutput", self.output)
        if isinstance(given := update.get("rawInput"), dict):
            self.arguments |= given
        self.locations = [place["path"] for place in update.get("locations", ())] or self.locations
        content = update.get("content", ())
        self.diffs = [part for part in content if part["type"] == "diff"] or self.diffs
        texts = [part["content"]["text"] for part in content if part.get("content", {}).get("type") == "text"]
        if texts or self.is_over:
            self.text = "\n".join(texts)

    @property
    def is_over(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def command(self) -> str | None:
        given = self.arguments.get("command", self.arguments.get("cmd"))
        if isinstance(given, list) and all(isinstance(word, str) for word in given):
            return unwrapped(given)
        return given if isinstance(given, str) else None

    @property
    def paths(self) -> list[str]:
        named = _text(self.arguments, "path filePath file_path filepath")
        return list(dict.fromkeys([diff["path"] for diff in self.diffs] or self.locations or filter(None, [named])))


def call_of(seen: Sighting, tool: str, workspace: Path) -> Call:
    """`tool` is the agent's own name for it."""
    given, paths = seen.arguments, tuple(path.removeprefix(f"{workspace}/") for path in seen.paths)
    native = {"title": seen.title, "kind": seen.kind}
    if seen.kind == "execute" and seen.command is not None:
        command = from_workspace(seen.command, _text(given, "workdir cwd dir_path"), workspace)
        return Call(seen.id, "shell", {"command": command}, native)
    patch = _text(given, "patch patchText input") or ""
    if patched := [path for pair in _PATCHED.findall(patch) for path in pair if path]:
        writes = tuple(dict.fromkeys(patched))
        return Call(seen.id, "apply_patch", {"path": ", ".join(writes), "patch": patch}, native, writes, preview=patch)
    if seen.kind == "edit" and len(paths) == 1 and (change := _change(seen)):
        return Call(seen.id, "write_file" if "content" in change else "edit_file", {"path": paths[0], **change}, native)
    if seen.kind == "read" and len(paths) == 1:
        span = {"start": given.get("offset"), "lines": given.get("limit")}
        span = {name: number for name, number in span.items() if isinstance(number, int) and number > 0}
        return Call(seen.id, "read_file", {"path": paths[0], **span}, native)
    name, looks = f"agent_{tool}" if tool in CANONICAL else tool, seen.kind in _LOOKING or tool in NOTE_TAKING
    writes = paths if seen.kind in ("edit", "delete", "move") else ()
    preview = "".join(_unified(diff) for diff in seen.diffs)
    arguments = given or {"title": seen.title}
    return Call(seen.id, name, arguments, native, writes, paths if looks else (), not looks, preview)


def result_of(seen: Sighting) -> ToolResult:
    output = seen.output if isinstance(seen.output, dict) else {}
    tables = [table for table in (output, output.get("metadata"), output.get("details")) if isinstance(table, dict)]
    codes = (table.get(name) for table in tables for name in ("exit", "exitCode", "exit_code"))
    code = next((code for code in codes if isinstance(code, int)), None)
    text = seen.text or (seen.output if isinstance(seen.output, str) else _text(output, "output stdout error"))
    text = text or "".join(_unified(diff) for diff in seen.diffs) or "[The agent shows no output of this call.]"
    return ToolResult(outcome="error" if seen.status == "failed" or code else "ok", text=text, exit_code=code)


def _change(seen: Sighting) -> Json | None:
    given = seen.arguments
    if isinstance(edits := given.get("edits"), list) and len(edits) == 1 and isinstance(edits[0], dict):
        given = edits[0]
    old, new = _text(given, "old_string oldString oldText"), _text(given, "new_string newString newText")
    if old and new is not None:
        return {"old": old, "new": new} | ({"all": True} if given.get("replace_all") or given.get("replaceAll") else {})
    if (content := _text(given, "content")) is not None:
        return {"content": content}
    if len(seen.diffs) == 1:
        old, new = seen.diffs[0].get("oldText"), seen.diffs[0]["newText"]
        return {"old": old, "new": new} if old else {"content": new}
    return None


def _text(table: Json, names: str) -> str | None:
    return next((value for name in names.split() if isinstance(value := table.get(name), str)), None)


def _unified(diff: Json) -> str:
    old, new = ([f"{line}\n" for line in text.splitlines()] for text in (diff.get("oldText") or "", diff["newText"]))
    changes = "".join(hunks(old, new))
    return changes and f"--- {diff['path']}\n+++ {diff['path']}\n{changes}"
