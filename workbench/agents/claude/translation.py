"""Between Claude Code's hooks and records, as plain JSON, and the overseer. It needs no SDK."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from workbench.agents.claude import calls
from workbench.api.agent import Call, Deny, Overseer
from workbench.api.model import ModelError
from workbench.core.messages import Json, ProviderProblem
from workbench.core.money import NANO, Usage
from workbench.core.results import ToolResult

_STREAM_SECONDS = 2.0
_PROBLEMS: dict[str, ProviderProblem] = {
    "authentication_failed": "auth",
    "billing_error": "quota",
    "rate_limit": "transient",
    "server_error": "transient",
    "unknown": "transient",
}
_LOG_IN = "Log in by running `claude` in a terminal, or set ANTHROPIC_API_KEY."


class Translator:
    def __init__(self, overseer: Overseer, server: str) -> None:
        self._overseer, self._ours = overseer, f"mcp__{server}__"
        self._over = asyncio.create_task(overseer.over())
        self._open: dict[str, Call] = {}  # calls that have no result yet
        self._allowed: set[str] = set()
        self._streamed: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)  # by call: its reply is whole
        self._in_reply: list[str] = []
        self._earlier, self._counts, self._model = Usage(), dict[str, int](), ""
        self._problem = ""
        self.spent = False  # it has stopped at the sum that it was started with, and will not go on

    def close(self) -> None:
        self._over.cancel()

    async def before(self, given: Json) -> Json:
        """Only if a hook answers "ask" does every call come to `permit`, the harmless ones too."""
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}

    async def permit(self, call_id: str, tool: str, given: Json) -> Json | Deny:
        """The input to run the tool with."""
        with suppress(TimeoutError):  # so that the call is logged after its reply's text and usage
            await asyncio.wait_for(self._streamed[call_id].wait(), _STREAM_SECONDS)
        if tool.startswith(self._ours):
            return given
        call = self._open[call_id] = calls.canonical(call_id, tool, given)
        answer = await self._overseer.ask(call)
        if isinstance(answer, Deny):
            self._open.pop(call_id, None)
            return answer
        self._allowed.add(call_id)
        return given if answer.arguments is None else calls.edited(tool, given, answer.arguments)

    async def after(self, given: Json) -> Json:
        """For PostToolUse and PostToolUseFailure. The agent stands still until this returns."""
        tool, call_id, notes = given["tool_name"], given["tool_use_id"], ""
        if not tool.startswith(self._ours):
            call = self._open.pop(call_id, None) or calls.canonical(call_id, tool, given["tool_input"])
            result = calls.failure(given["error"]) if "error" in given else calls.success(tool, given["tool_response"])
            notes = await self._overseer.ended(call, result)
        if self._over.done():
            return {"continue_": False}  # its closing words would cost one more model call
        context = {"hookEventName": given["hook_event_name"], "additionalContext": notes}
        return {"hookSpecificOutput": context} if notes else {}

    def record(self, record: Json) -> None:
        """Each line that the program writes. Raises ModelError when its reply has ended in a failure."""
        content = record.get("message", {}).get("content") if record.get("type") in ("assistant", "user") else None
        for block in content if isinstance(content, list) else ():
            self._block(block)
        match record.get("type"):
            case "stream_event":
                self._event(record["event"])
            case "assistant":
                self._problem = record.get("error") or ""
            case "result":
                self._result(record)

    def _block(self, block: Json) -> None:
        if block.get("type") == "tool_use" and not block["name"].startswith(self._ours):
            self._open.setdefault(block["id"], calls.canonical(block["id"], block["name"], block["input"]))
        elif block.get("type") == "tool_result" and (call := self._open.pop(block["tool_use_id"], None)):
            # No hook saw it end: the program refused the call by itself, as it does an edit of an unread file.
            content = block.get("content") or ""
            text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
            result = ToolResult(text=text)
            if block.get("is_error"):
                result = calls.failure(text) if call.id in self._allowed else ToolResult(outcome="invalid", text=text)
            self._overseer.ended(call, result).cancel()  # nothing can go with this result any more

    def _event(self, event: Json) -> None:
        delta = event.get("delta", {})
        match event["type"]:
            case "message_start":
                self._earlier, self._counts = self._earlier + _usage(self._counts), {}
                self._model = event["message"].get("model", "")
                self._count(event["message"].get("usage"))
            case "message_delta":
                self._count(event.get("usage"))
            case "content_block_start" if event["content_block"]["type"] == "tool_use":
                self._in_reply.append(event["content_block"]["id"])
            case "content_block_delta" if delta["type"] == "text_delta":
                self._overseer.say("text", delta["text"])
            case "content_block_delta" if delta["type"] == "thinking_delta":
                self._overseer.say("thinking", delta["thinking"])
            case "message_stop":
                while self._in_reply:
                    self._streamed[self._in_reply.pop()].set()

    def _count(self, counts: Json | None) -> None:
        self._counts |= {name: count for name, count in (counts or {}).items() if isinstance(count, int)}
        self._overseer.used(self._earlier + _usage(self._counts), model=self._model)

    def _result(self, record: Json) -> None:
        cost = record.get("total_cost_usd")
        total = self._earlier + _usage(self._counts)
        self._overseer.used(total, None if cost is None else round(cost * NANO), self._model)
        if record.get("subtype") == "error_max_budget_usd":
            self.spent = True
        if not record.get("is_error") or self.spent or self._over.done():
            return
        said = record.get("result") or "; ".join(record.get("errors") or ()) or record.get("subtype")
        problem = _PROBLEMS.get(self._problem, "rejected") if self._problem else "transient"
        status = record.get("api_error_status") or 0
        if problem == "transient" and 400 <= status < 500 and status not in (408, 409, 429):
            problem = "rejected"
        raise ModelError(problem, f"Claude Code: {said}" + (f" {_LOG_IN}" if problem == "auth" else ""))


def _usage(counts: dict[str, int]) -> Usage:
    cached, written = counts.get("cache_read_input_tokens", 0), counts.get("cache_creation_input_tokens", 0)
    return Usage(
        input_tokens=counts.get("input_tokens", 0) + cached + written,
        cached_tokens=cached,
        cache_write_tokens=written,
        output_tokens=counts.get("output_tokens", 0),
    )
