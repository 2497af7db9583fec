"""Reading JSON that may have any shape, since compatible servers only roughly follow a wire."""

import json

from workbench.core.messages import Json, Text, ToolCall
from workbench.core.money import Usage
from workbench.core.text import encodable

# Far more than any tool takes, and less than the log's serialiser refuses.
_DEEPEST = 64


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def raw_arguments(value: object) -> str:
    """Some servers send an object where the wire has JSON text."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def tool_call(call_id: str, name: str, raw: str, native: Json | None = None) -> ToolCall:
    raw = encodable(raw)
    arguments = parse_object(raw) if raw.strip() else {}
    broken = raw if arguments is None else None
    return ToolCall(
        id=encodable(call_id), name=encodable(name), arguments=arguments or {}, broken=broken, native=native
    )


def parse_object(raw: str) -> Json | None:
    try:
        value = json.loads(raw)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # refuses NaN, 1e999 and half a surrogate pair
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) and _within(value, _DEEPEST) else None


def _within(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    return depth > 0 and all(
        _within(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value)
    )


def usage(*, total_input: int, cached: int, written: int, output: int) -> Usage | None:
    """No real call is free of tokens, so a server that says zero has not counted."""
    if not (total_input or output):
        return None
    total_input = max(total_input, cached)
    written = min(written, total_input - cached)
    return Usage(input_tokens=total_input, cached_tokens=cached, cache_write_tokens=written, output_tokens=output)


def sources(found: list[Json]) -> Text | None:
    """What the provider's own web search turned up."""
    titles = {string(each.get("url")): string(each.get("title")) for each in found if string(each.get("url"))}
    lines = "".join(f"- {url} {title}\n" for url, title in titles.items())
    return Text(text=encodable(f"\nSources:\n{lines}\n")) if titles else None
