"""A reply, from the events of Messages."""

from collections.abc import Callable
from dataclasses import dataclass, field

from workbench.core.messages import Delta, Json, Stop, Text, Thinking, ToolCall
from workbench.core.money import Usage
from workbench.core.text import encodable
from workbench.providers import loose
from workbench.providers.events import WHOLE
from workbench.providers.loose import mapping, mappings, number, string
from workbench.providers.wire import Decoder

# Any other reason is an ordinary end. That holds for "pause_turn" too: the next request goes on from the reply.
_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
    "schema_enforcement_failed": "rejected",
}


@dataclass
class _Draft:
    start: Json
    pieces: list[str] = field(default_factory=list)
    signature: str = ""

    def block(self) -> Text | Thinking | ToolCall | None:
        start, streamed = self.start, "".join(self.pieces)
        match start.get("type"):
            case "text" if text := string(start.get("text")) + streamed:
                return Text(text=encodable(text))
            case "thinking":
                # Thinking that was cut off has no signature, and cannot be sent back.
                signature = self.signature or string(start.get("signature"))
                text = encodable(string(start.get("thinking")) + streamed)
                return Thinking(text=text, native={"signature": encodable(signature)} if signature else None)
            case "redacted_thinking":
                return Thinking(native={"redacted": encodable(string(start.get("data")))})
            case "web_search_tool_result":
                return loose.sources(mappings(start.get("content")))
            case "tool_use":
                raw = streamed or loose.raw_arguments(start.get("input"))
                return loose.tool_call(string(start.get("id")), string(start.get("name")), raw)
        return None


class MessagesDecoder(Decoder):
    def __init__(self, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(on_delta)
        self._drafts: list[_Draft] = []
        self._at: dict[int, _Draft] = {}
        self._counts: dict[str, int] = {}

    def feed(self, event: Json) -> None:
        kind = event.get("type")
        if kind == WHOLE:
            message = event["body"]
            self._drafts = [_Draft(block) for block in mappings(message.get("content"))]
            self._count(message)
            self._end(message)
            if "content" in message:
                self.stop, self.closed = self.stop or "end", True
        elif kind == "message_start":
            self._count(mapping(event.get("message")))
        elif kind == "content_block_start":
            self._open(number(event.get("index")), mapping(event.get("content_block")))
        elif kind == "content_block_delta":
            self._extend(number(event.get("index")), mapping(event.get("delta")))
        elif kind == "message_delta":
            self._count(event)
            self._end(mapping(event.get("delta")))
        elif kind == "message_stop":
            self.closed = True

    def _open(self, index: int, start: Json) -> _Draft:
        draft = self._at[index] = _Draft(start)
        self._drafts.append(draft)
        return draft

    def _extend(self, index: int, delta: Json) -> None:
        draft = self._at.get(index) or self._open(index, {"type": string(delta.get("type")).removesuffix("_delta")})
        text, thinking, arguments = (string(delta.get(name)) for name in ("text", "thinking", "partial_json"))
        draft.pieces.append(text + thinking + arguments)
        draft.signature += string(delta.get("signature"))
        self.show("text", text)
        self.show("thinking", thinking)
        self.show("tool_call", arguments, string(draft.start.get("name")))

    def _count(self, holder: Json) -> None:
        for name, value in mapping(holder.get("usage")).items():
            self._counts[name] = number(value) or self._counts.get(name, 0)  # each is a running total
        searches = mapping(mapping(holder.get("usage")).get("server_tool_use")).get("web_search_requests")
        self._counts["searches"] = number(searches) or self._counts.get("searches", 0)

    def _end(self, ending: Json) -> None:
        if reason := string(ending.get("stop_reason")):
            self.stop = _STOPS.get(reason, "end")
        if why := string(mapping(ending.get("stop_details")).get("explanation")):
            self._drafts.append(_Draft({"type": "text", "text": why}))

    def blocks(self) -> list[Text | Thinking | ToolCall]:
        return [block for draft in self._drafts if (block := draft.block())]

    def usage(self) -> Usage | None:
        if self.stop is None:  # the opening count leaves out the output
            return None
        names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
        fresh, cached, written, output = (self._counts.get(name, 0) for name in names)
        usage = loose.usage(total_input=fresh + cached + written, cached=cached, written=written, output=output)
        return usage and usage.model_copy(update={"searches": self._counts.get("searches", 0)})
