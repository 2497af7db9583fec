"""The tool that searches text files."""

import asyncio
import os
import posixpath
import time
from collections.abc import Iterator
from functools import partial

from pydantic import BaseModel, Field

from workbench.core.inputs.encoding import SAMPLE, decode, detect
from workbench.core.results import ToolResult
from workbench.core.text import count, redact, unix_lines
from workbench.tools.base import Tool, ToolContext, ToolError
from workbench.tools.disk import explained, open_regular
from workbench.tools.patterns import compile_glob, compile_pattern, needs_single_lines
from workbench.tools.reading import PAGE, visible
from workbench.workspace.snapshotting.rebuildable import is_rebuildable
from workbench.workspace.snapshotting.trees import label

SECONDS = 15.0
LARGEST_FILE = 10_000_000
MOST_MATCHES = 200
_WIDTH = 240


class Search(BaseModel):
    pattern: str = Field(
        min_length=1, max_length=2_000, description="A Python regular expression. Start it with (?i) to ignore case."
    )
    path: str = Field(default=".", description="The folder or file to search. The default is the workspace.")
    glob: str = Field(default="", max_length=500, description="Only files like this: *.py or src/**/*.{ts,tsx}")


async def search(call: Search, context: ToolContext) -> ToolResult:
    searcher = _Searcher(call, context)
    try:
        with explained("search", searcher.start):
            return await asyncio.to_thread(searcher.run)
    finally:
        searcher.deadline = 0  # ends the thread of a cancelled call


class _Searcher:
    def __init__(self, call: Search, context: ToolContext) -> None:
        self.start = call.path.replace(os.sep, "/") or "."
        self.deadline = time.monotonic() + SECONDS
        self._context = context
        self._pattern = compile_pattern(call.pattern)
        self._by_line = needs_single_lines(call.pattern)
        self._glob = compile_glob(call.glob or "**")
        self._searched = 0
        self._skipped = 0

    def run(self) -> ToolResult:
        found: list[str] = []
        length = 0
        try:
            for line in self._matches():
                if len(found) == MOST_MATCHES or (found and length + len(line) > PAGE):
                    found.append("[There are more matches. Narrow the pattern, path or glob.]")
                    break
                found.append(line)
                length += len(line) + 1
        except TimeoutError:
            advice = "Simplify the pattern (nested repeats are slow), or narrow the path or glob."
            return ToolResult(outcome="timeout", text="\n".join([*found, f"[The search ran out of time. {advice}]"]))
        found = found or [f"No match in {count(self._searched, 'text file')}."]
        if self._skipped:
            found.append(f"[Not searched: {count(self._skipped, 'path')}, unreadable or over {LARGEST_FILE:,} bytes.]")
        return ToolResult(text="\n".join(found))

    def _matches(self) -> Iterator[str]:
        try:
            yield from self._in_file(self.start)
        except IsADirectoryError:
            for path in self._walk():
                try:
                    yield from self._in_file(path)
                except IsADirectoryError:  # a link to a folder, which could loop
                    pass
                except TimeoutError:
                    raise
                except (OSError, ToolError):
                    self._skipped += 1

    def _walk(self) -> Iterator[str]:
        ahead = self._children(self.start)
        while ahead:
            path, is_folder = ahead.pop()
            left = self._left()
            if not is_folder:
                if self._glob.fullmatch(path, timeout=left, concurrent=True):
                    yield path
                continue
            parent, name = posixpath.split(path)
            if name != ".git" and not is_rebuildable(
                path, self._context.config.rebuildable, partial(self._has, parent)
            ):
                try:
                    ahead += self._children(path)
                except (OSError, ToolError):
                    self._skipped += 1

    def _children(self, folder: str) -> list[tuple[str, bool]]:
        prefix = "" if folder in (".", "./") else folder
        return [(posixpath.join(prefix, name), real) for name, real in reversed(self._context.files.listdir(folder))]

    def _has(self, folder: str, path: str) -> bool:
        try:
            return os.path.exists(self._context.files.resolve_read(posixpath.join(folder or ".", path)))
        except (OSError, ToolError):
            return False

    def _in_file(self, path: str) -> Iterator[str]:
        for number, line in self._candidates(self._text(path) or ""):
            if match := self._pattern.search(line, timeout=self._left(), concurrent=True):
                begin = max(0, min(match.start() - _WIDTH // 3, len(line) - _WIDTH))
                part = f"{'…' * (begin > 0)}{line[begin : begin + _WIDTH]}{'…' * (begin + _WIDTH < len(line))}"
                yield f"{redact(label(path), self._context.secrets)}:{number}: {visible(part)}"

    def _candidates(self, text: str) -> Iterator[tuple[int, str]]:
        """Numbered lines that may match. One search of the whole text costs far less than one of each line."""
        text = unix_lines(text)
        number, at = 1, 0
        while at < len(text):
            if not self._by_line:
                if not (match := self._pattern.search(text, at, timeout=self._left(), concurrent=True)):
                    return
                number += text.count("\n", at, match.start())
                at = text.rfind("\n", 0, match.start()) + 1
            end = text.find("\n", at) % (len(text) + 1)  # the last line may have no end
            if at < len(text):
                yield number, text[at:end]
            number, at = number + 1, end + 1

    def _text(self, path: str) -> str | None:
        with open_regular(self._context.files.resolve_read(path)) as file:
            data = file.read(SAMPLE)
            if detect(data, whole=len(data) < SAMPLE) is None:
                return None
            data += file.read(LARGEST_FILE + 1 - len(data)) if len(data) == SAMPLE else b""
        if len(data) > LARGEST_FILE:
            self._skipped += 1
            return None
        self._searched += 1
        # Keys are hidden first, so that no cut or match gives a part of one away.
        return redact(decode(data) or "", self._context.secrets)

    def _left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left


SEARCH: Tool[Search] = Tool(
    name="search",
    description=(
        "Find the lines of text files that match a regular expression, as path:line: text. A match cannot span "
        "lines. Skips .git and rebuildable folders such as node_modules, unless `path` names one."
    ),
    arguments=Search,
    run=search,
    roles=("executor", "auditor"),
)
