"""Follows each tool call from its first mention to its end, and tells the overseer once of each stage."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from workbench.agents.acp.calls import Sighting, call_of, result_of
from workbench.agents.acp.program import Program
from workbench.api.agent import Allow, Call, Conversation, Overseer
from workbench.core.messages import Json
from workbench.core.results import ToolResult

_QUESTION_SECONDS = 1.0  # after which a call that has not asked is taken to be under way
_ARGUMENTS_SECONDS = 10.0


@dataclass
class _Entry:
    seen: Sighting
    stage: Literal["seen", "begun", "asking", "allowed", "over"] = "seen"
    call: Call | None = None  # as the overseer knows it
    running: asyncio.Event = field(default_factory=asyncio.Event)


class Ledger:
    def __init__(self, program: Program, conversation: Conversation, overseer: Overseer) -> None:
        self._program, self._conversation, self._overseer = program, conversation, overseer
        self._entries: dict[str, _Entry] = {}
        self._count = 0
        self._timers: list[asyncio.TimerHandle] = []
        server = conversation.server
        tools = "|".join(map(re.escape, server.tools if server else ()))
        self._ours = re.compile(rf"(Tool: |mcp_+)?{re.escape(server.name)}(__?|[./:] ?)({tools})") if server else None

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()

    def update(self, update: Json) -> None:
        entry = self._entries.get(update["toolCallId"])
        # Some models give every call the same id.
        if entry is None or (entry.stage == "over" and update["sessionUpdate"] == "tool_call"):
            self.moved_on()
            entry = self._new(update["toolCallId"])
            self._timers.append(asyncio.get_running_loop().call_later(_QUESTION_SECONDS, self._begin, entry))
        self._add(entry, update)
        if entry.seen.status not in ("", "pending"):
            entry.running.set()
        if entry.seen.is_over:
            self._end(entry, result_of(entry.seen))

    async def ask(self, update: Json) -> bool:
        entry = self._entries.get(update["toolCallId"])
        if entry is None or entry.stage == "over":
            entry = self._announced(update) or self._new(update["toolCallId"])
        self._add(entry, update | {"status": None})
        if self._is_ours(entry):
            return True
        if self._program.arguments_come_late:
            with suppress(TimeoutError):
                await asyncio.wait_for(entry.running.wait(), _ARGUMENTS_SECONDS)
        call = self._call(entry)
        if entry.stage == "allowed" and entry.call and entry.call.arguments == call.arguments:
            return True  # a second question about the same call
        entry.stage, entry.call = "asking", call
        allowed = isinstance(await self._overseer.ask(call), Allow)
        if entry.stage == "asking":
            entry.stage = "allowed" if allowed else "over"
        return allowed

    def moved_on(self) -> None:
        """The agent has turned to something else, so the calls before belong in the log first."""
        for entry in list(self._entries.values()):
            self._begin(entry)
            if self._program.loses_results and entry.stage in ("begun", "allowed") and entry.seen.kind != "execute":
                self._end(entry, self._unreported(entry))

    def reply_ended(self) -> None:
        for entry in self._entries.values():
            if entry.stage != "seen" or entry.seen.status != "pending":
                self._end(entry, self._unreported(entry))
        self.close()
        self._entries, self._timers = {}, []

    def _new(self, key: str) -> _Entry:
        self._count += 1
        entry = self._entries[key] = _Entry(Sighting(f"{key}#{self._count}"))
        return entry

    def _add(self, entry: _Entry, update: Json) -> None:
        entry.seen.add(update)
        self._program.complete(entry.seen)

    def _announced(self, update: Json) -> _Entry | None:
        """The call that a question is about, where the question has an id of its own."""
        asked = Sighting("")
        asked.add(update)
        for entry in self._entries.values():
            seen = entry.seen
            same = seen.command == asked.command if asked.command else seen.paths in (asked.paths, [])
            if entry.stage in ("seen", "begun") and seen.kind == asked.kind != "other" and same:
                return entry
        return None

    def _begin(self, entry: _Entry) -> None:
        if entry.stage == "seen" and self._program.goes_unasked(entry.seen) and not self._is_ours(entry):
            entry.stage, entry.call = "begun", self._call(entry)
            self._overseer.began(entry.call)

    def _end(self, entry: _Entry, result: ToolResult) -> None:
        if entry.stage != "over" and not self._is_ours(entry):
            self._overseer.ended(entry.call or self._call(entry), result)
        entry.stage = "over"

    def _unreported(self, entry: _Entry) -> ToolResult:
        if entry.stage == "allowed" and len(entry.seen.diffs) == 1:
            path, text = self._conversation.folder / entry.seen.diffs[0]["path"], entry.seen.diffs[0]["newText"]
            with suppress(OSError, ValueError):
                if path.is_file() and path.stat().st_size == len(text.encode()) and path.read_bytes() == text.encode():
                    return ToolResult(text="The file now holds the new text.")
        return ToolResult(outcome="unknown", text=f"{self._program.title} did not report this call's result.")

    def _call(self, entry: _Entry) -> Call:
        return call_of(entry.seen, self._program.tool_name(entry.seen), self._conversation.folder)

    def _is_ours(self, entry: _Entry) -> bool:
        return bool(self._ours and self._ours.fullmatch(self._program.tool_name(entry.seen)))
