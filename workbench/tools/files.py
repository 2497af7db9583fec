"""The tools that read, write and edit one file."""

import asyncio
import os
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from workbench.core.inputs.encoding import UTF8, decode, detect
from workbench.core.results import ToolResult
from workbench.core.text import REDACTED, count, redact
from workbench.tools.base import Tool, ToolContext, ToolError
from workbench.tools.disk import explained, named, open_regular, replace, require_replaceable
from workbench.tools.editing import edit
from workbench.tools.reading import read
from workbench.workspace.changes.diffs import unstored_diff

LARGEST_EDIT = 20_000_000
_PATH = "Relative to the workspace, or absolute."


class ReadFile(BaseModel):
    path: str = Field(description=_PATH)
    start: int = Field(default=1, ge=0, description="The first line to show, counted from 1.")
    lines: int | None = Field(default=None, ge=1, description="The most lines to show.")


class WriteFile(BaseModel):
    path: str = Field(description=_PATH)
    content: str = Field(description="The whole content of the file.")


class EditFile(BaseModel):
    path: str = Field(description=_PATH)
    old: str = Field(description="The text to replace, copied exactly, indentation included.")
    new: str = Field(description="The text to put in its place. Empty deletes it.")
    all: bool = Field(default=False, description="Replace every match.")


async def read_file(call: ReadFile, context: ToolContext) -> ToolResult:
    with explained("read", call.path):
        return await asyncio.to_thread(read, call.path, max(call.start, 1), call.lines, context)


async def write_file(call: WriteFile, context: ToolContext) -> ToolResult:
    with explained("write", call.path):
        return await asyncio.to_thread(lambda: _write(call, context).make())


async def edit_file(call: EditFile, context: ToolContext) -> ToolResult:
    with explained("edit", call.path):
        return await asyncio.to_thread(lambda: _edit(call, context).make())


def _preview_write(call: WriteFile, context: ToolContext) -> str:
    with explained("write", call.path):
        return _write(call, context).diff(context.files.locate(call.path) or call.path)


def _preview_edit(call: EditFile, context: ToolContext) -> str:
    with explained("edit", call.path):
        return _edit(call, context).diff(context.files.locate(call.path) or call.path)


class _Change(NamedTuple):
    """What a call comes to, before anything is written."""

    path: Path
    before: bytes | None  # None: the file is absent or unreadable
    after: bytes
    report: str

    def make(self) -> ToolResult:
        replace(self.path, self.after)
        return ToolResult(text=self.report)

    def diff(self, name: str) -> str:
        require_replaceable(self.path)
        if self.before == self.after:
            return f"This call would leave {named(name)} as it is."
        if len(self.before or b"") > LARGEST_EDIT or (self.before is None and self.path.exists()):
            return f"This call would replace all of {named(name)}, which is unreadable or too large to compare."
        return unstored_diff(name, self.before, self.after)


def _write(call: WriteFile, context: ToolContext) -> _Change:
    if call.path.endswith(("/", os.sep)):
        raise ToolError("`path` ends in a slash, so it names a folder. Name a file in it.", "invalid")
    path, data = context.files.resolve_write(call.path), call.content.encode()
    try:
        before = _head(path)
    except (FileNotFoundError, PermissionError):
        before = None
    if before and REDACTED in call.content and redact(text := decode(before) or "", context.secrets) != text:
        raise ToolError(f"{REDACTED} stands for a secret in this file, which the write would destroy. Use edit_file.")
    what = f"{named(call.path)} ({count(len(data), 'byte')})."
    report = f"Wrote {what}" if before is None else f"Replaced {what}{_format_change(before, data)}"
    return _Change(path, before, data, report)


def _format_change(before: bytes, after: bytes) -> str:
    encoding = detect(before)
    if encoding and encoding != UTF8:
        return f" It was {encoding.name}{' with a BOM' if encoding.bom else ''}, and is now plain UTF-8."
    if encoding and b"\r\n" in before and b"\n" in after and b"\r\n" not in after:
        return " It had CRLF line ends, and now has LF."
    return ""


def _edit(call: EditFile, context: ToolContext) -> _Change:
    path = context.files.resolve_write(call.path)
    if len(data := _head(path)) > LARGEST_EDIT:
        raise ToolError(f"{named(call.path)} is over {LARGEST_EDIT:,} bytes, too large for edit_file. Use the shell.")
    edited = edit(data, call.old, call.new, every=call.all, secrets=context.secrets)
    where = "at" if edited.matches == 1 else f"in {edited.matches:,} places, the first at"
    return _Change(path, data, edited.data, f"Edited {named(call.path)} {where} line {edited.line}.")


def _head(path: Path) -> bytes:
    with open_regular(path) as file:
        return file.read(LARGEST_EDIT + 1)


FILE_TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="read_file",
        description=(
            "Read a text file, look at an image, or list a folder. Text comes as it is, without line numbers, "
            "about 16,000 characters at a time; a last line in brackets says how to read on."
        ),
        arguments=ReadFile,
        run=read_file,
        roles=("executor", "auditor"),
    ),
    Tool(
        name="write_file",
        description=(
            "Create a file, or replace all of one, with exactly this content in UTF-8. Missing folders are created. "
            "To change part of a file, use edit_file."
        ),
        arguments=WriteFile,
        run=write_file,
        diff=_preview_write,
        roles=("executor",),
        changes_files=True,
    ),
    Tool(
        name="edit_file",
        description=(
            "Replace `old` with `new` in a text file. `old` must match exactly one place, unless `all` is true: "
            "quote just enough to be unique. Write plain newlines; the file keeps its own line ends and encoding."
        ),
        arguments=EditFile,
        run=edit_file,
        diff=_preview_edit,
        roles=("executor",),
        changes_files=True,
    ),
)
