"""A reply, from the chunks of Chat Completions."""

from collections.abc import Callable

from workbench.core.messages import Delta, Json, Stop, Text, Thinking, ToolCall
from workbench.core.money import Usage
from workbench.core.text import encodable
from workbench.providers import loose
from workbench.providers.events import DONE, WHOLE
from workbench.providers.failure import Failure
from workbench.providers.loose import mapping, mappings, number, string
from workbench.providers.openai_chat.calls import Calls
from workbench.providers.openai_chat.reasoning import Reasoning
from workbench.providers.wire import Decoder

_STOPS: dict[str, Stop] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
    "safety": "refusal",
    "sensitive": "refusal",
}
_BROKEN_OFF = ("error", "abort", "network_error", "insufficient_system_resource")


class ChatDecoder(Decoder):
    def __init__(self, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(on_delta)
        self._text: list[str] = []
        self._reasoning = Reasoning()
        self._calls = Calls()
        self._counts: Json = {}
        self._refused = False

    def feed(self, event: Json) -> None:
        if event.get("type") == DONE:
            self._close(self.wrote)
        elif event.get("type") == WHOLE:
            self._chunk(event["body"], whole=True)
            self._close(bool(event["body"].get("choices")))
        else:
            self._chunk(event, whole=False)

    def _close(self, answered: bool) -> None:
        self.closed = True
        if self.stop is None and answered:  # some servers never name a reason
            self._finish("stop")

    def _chunk(self, chunk: Json, *, whole: bool) -> None:
        self._counts = mapping(chunk.get("usage")) or self._counts
        for choice in mappings(chunk.get("choices"))[:1]:
            if choice.get("error"):
                raise Failure.parse(choice)
            if "delta" in choice:
                self._delta(mapping(choice["delta"]), whole=whole)
            else:
                self._delta(mapping(choice.get("message")), whole=True)
            if reason := string(choice.get("finish_reason")).lower():
                self._finish(reason, string(choice.get("native_finish_reason")).lower())

    def _delta(self, delta: Json, *, whole: bool) -> None:
        self.show("thinking", self._reasoning.feed(delta))
        content, refusal = delta.get("content"), string(delta.get("refusal"))
        self._refused |= bool(refusal)
        self._text.append(string(content) + "".join(string(part.get("text")) for part in mappings(content)) + refusal)
        self.show("text", self._text[-1])
        for fragment in mappings(delta.get("tool_calls")):
            self.show("tool_call", *self._calls.feed(fragment, whole=whole))

    def _finish(self, reason: str, upstream: str = "") -> None:
        if "malformed_function_call" in reason + upstream:  # Gemini
            self.stop = "rejected"
        elif reason in _BROKEN_OFF:
            raise Failure(f"the reply was broken off ({reason}).")
        elif self.stop in (None, "end"):
            self.stop = "refusal" if self._refused else _STOPS.get(reason, "end")

    def blocks(self) -> list[Text | Thinking | ToolCall]:
        thinking, text = self._reasoning.block(), encodable("".join(self._text))
        return [*([thinking] if thinking else []), *([Text(text=text)] if text else []), *self._calls.blocks()]

    def usage(self) -> Usage | None:
        counts, details = self._counts, mapping(self._counts.get("prompt_tokens_details"))
        prompt = number(counts.get("prompt_tokens"))
        cached = details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or counts.get("cached_tokens")
        return loose.usage(
            total_input=prompt,
            cached=number(cached),
            written=number(details.get("cache_write_tokens")),
            # Gemini and xAI bill reasoning as output, but count it in the total alone.
            output=max(number(counts.get("completion_tokens")), prompt and number(counts.get("total_tokens")) - prompt),
        )
