"""Reasoning, which each compatible server puts in a field of its own and wants back in the same one."""

from workbench.core.messages import Json, Thinking
from workbench.core.text import encodable
from workbench.providers.loose import mappings, string

_FIELDS = ("reasoning_content", "reasoning")
_PROSE = ("text", "summary")  # the fields of OpenRouter's details whose length `native` keeps in their place


class Reasoning:
    def __init__(self) -> None:
        self._field = ""
        self._pieces: list[str] = []
        self._details: list[Json] = []

    def feed(self, delta: Json) -> str:
        """Returns the new text, once, though a server may send it in several fields."""
        field = next((name for name in _FIELDS if string(delta.get(name))), "")
        self._field = self._field or field
        self._pieces.append(string(delta.get(field)))
        details = mappings(delta.get("reasoning_details"))
        for detail in details:
            self._add(detail)
        return self._pieces[-1] or _prose(details)

    def _add(self, detail: Json) -> None:
        last = self._details[-1] if self._details else {}
        same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
        # A signature closes a detail, and an encrypted one comes whole.
        if not self._details or not same or last.get("signature") or "data" in detail:
            self._details.append(dict(detail))
            return
        for name, value in detail.items():
            last[name] = string(last.get(name)) + string(value) if name in _PROSE else value or last.get(name, value)

    def block(self) -> Thinking | None:
        text = encodable("".join(self._pieces))
        if not self._details:
            return Thinking(text=text, native={"field": self._field}) if text else None
        details: list[Json] = encodable(self._details)
        lean = [detail | {name: len(string(detail[name])) for name in _PROSE if name in detail} for detail in details]
        return Thinking(text=_prose(details) or text, native={"details": lean})


def to_fields(block: Thinking) -> Json:
    native = block.native or {}
    if "details" not in native:
        return {native.get("field", _FIELDS[0]): block.text}
    details, start = [dict(detail) for detail in native["details"]], 0
    for detail in details:
        for name in _PROSE:
            if name in detail:
                end = start + detail[name]
                detail[name], start = block.text[start:end], end
    return {"reasoning_details": details}


def _prose(details: list[Json]) -> str:
    return "".join(string(detail.get(name)) for detail in details for name in _PROSE)
