"""A reasoning item as a Thinking block, and back. `native` keeps the parts' lengths instead of their text."""

from workbench.core.messages import Json, Thinking
from workbench.core.text import encodable
from workbench.providers.loose import mappings, string

_PART_TYPES = {"summary": "summary_text", "content": "reasoning_text"}
_BETWEEN = "\n\n"


def from_item(item: Json) -> Thinking:
    parts = {name: [encodable(string(part.get("text"))) for part in mappings(item.get(name))] for name in _PART_TYPES}
    native: Json = {name: encodable(value) for name in ("id", "encrypted_content") if (value := string(item.get(name)))}
    native |= {name: [len(text) for text in texts] for name, texts in parts.items() if texts}
    # With nothing stored, an id and a summary alone would refer to nothing.
    usable = "encrypted_content" in native or "content" in native
    return Thinking(text=_BETWEEN.join(parts["summary"] + parts["content"]), native=native if usable else None)


def to_item(block: Thinking) -> Json:
    native = block.native or {}
    item: Json = {"type": "reasoning", "summary": []} | native
    start = 0
    for name, part_type in _PART_TYPES.items():
        if name in native:
            item[name] = []
            for length in native[name]:
                item[name].append({"type": part_type, "text": block.text[start : start + length]})
                start += length + len(_BETWEEN)
    return item
