"""A reply, from the events of Responses."""

from collections.abc import Callable

from workbench.core.messages import Delta, Json, Stop, Text, Thinking, ToolCall
from workbench.core.money import Usage
from workbench.core.text import encodable
from workbench.providers import loose
from workbench.providers.events import WHOLE
from workbench.providers.failure import Failure
from workbench.providers.loose import mapping, mappings, number, string
from workbench.providers.openai_responses.reasoning import from_item
from workbench.providers.wire import Decoder

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesDecoder(Decoder):
    def __init__(self, on_delta: Callable[[Delta], None]) -> None:
        super().__init__(on_delta)
        self._done: list[tuple[int, Json]] = []
        self._tools: dict[str, str] = {}  # by item id, with the latest under ""
        self._items: list[Json] = []
        self._counts: Json = {}

    def feed(self, event: Json) -> None:
        kind, item, delta = event.get("type"), mapping(event.get("item")), string(event.get("delta"))
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            self.show("text", delta)
        elif kind in ("response.reasoning_summary_text.delta", "response.reasoning_text.delta"):
            self.show("thinking", delta)
        elif kind == "response.reasoning_summary_part.added" and number(event.get("summary_index")):
            self.show("thinking", "\n\n")
        elif kind == "response.function_call_arguments.delta":
            self.show("tool_call", delta, self._tools.get(string(event.get("item_id")), self._tools.get("", "")))
        elif kind == "response.output_item.added":
            self._tools[string(item.get("id"))] = self._tools[""] = string(item.get("name"))
        elif kind == "response.output_item.done":
            self._done.append((number(event.get("output_index")), item))
        elif kind in _ENDINGS:
            self._end({"status": str(kind).removeprefix("response.")} | mapping(event.get("response")))
        elif kind == WHOLE and "output" in event["body"]:
            self._end(event["body"])

    def _end(self, response: Json) -> None:
        status = response.get("status")
        if response.get("error") or status in ("failed", "cancelled"):
            raise Failure.parse(response.get("error") or f"the response was marked {status}.")
        # Finished items are the ones to replay. The final list adds those that a server never announced.
        done = [item for _, item in sorted(self._done, key=lambda entry: entry[0])]
        output = mappings(response.get("output"))
        by_id = {item["id"]: item for item in done if string(item.get("id"))}
        self._items = done if len(done) >= len(output) else [by_id.get(string(i.get("id")), i) for i in output]
        self._counts = mapping(response.get("usage"))
        self.stop, self.closed = self._why(response), True

    def _why(self, response: Json) -> Stop:
        parts = (part for item in self._items for part in mappings(item.get("content")))
        filtered = mapping(response.get("incomplete_details")).get("reason") == "content_filter"
        if filtered or any(part.get("type") == "refusal" for part in parts):
            return "refusal"
        return "length" if response.get("status") == "incomplete" else "end"

    def blocks(self) -> list[Text | Thinking | ToolCall]:
        parts = (part for item in self._items for part in mappings(item.get("content")))
        cited = loose.sources([note for part in parts for note in mappings(part.get("annotations"))])
        return [block for block in (cited if self._searches() else None, *map(_block, self._items)) if block]

    def _searches(self) -> int:
        return sum(item.get("type") == "web_search_call" for item in self._items)

    def usage(self) -> Usage | None:
        details = mapping(self._counts.get("input_tokens_details"))
        usage = loose.usage(
            total_input=number(self._counts.get("input_tokens")),
            cached=number(details.get("cached_tokens")),
            written=number(details.get("cache_write_tokens")),
            output=number(self._counts.get("output_tokens")),
        )
        return usage and usage.model_copy(update={"searches": self._searches()})


def _block(item: Json) -> Text | Thinking | ToolCall | None:
    native = {name: encodable(value) for name in ("id", "phase") if (value := string(item.get(name)))} or None
    match item.get("type"):
        case "reasoning":
            return from_item(item)
        case "function_call":
            raw = loose.raw_arguments(item.get("arguments"))
            return loose.tool_call(string(item.get("call_id")), string(item.get("name")), raw, native)
        case "message":
            parts = [string(part.get("text") or part.get("refusal")) for part in mappings(item.get("content"))]
            text = "".join(parts) or string(item.get("content"))
            return Text(text=encodable(text), native=native) if text else None
    return None
