"""What a test sees of a request and how it answers, in terms that no wire owns."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from workbench.core.money import Usage

Json = dict[str, Any]
Call = tuple[str, str, str]  # id, name, raw arguments

_ROLE_OF_TOOL = {"assign": "manager", "verdict": "auditor", "report": "executor"}


@dataclass(frozen=True)
class Seen:
    wire: str  # "anthropic", "openai" or "openai-chat"
    body: Json = field(repr=False)
    headers: dict[str, str] = field(repr=False)  # with lower-case names
    system: str = field(repr=False)
    opening: str  # the first user text
    results: list[str]
    steps: int  # assistant messages so far
    tools: list[str]
    max_output_tokens: int | None

    @property
    def text(self) -> str:
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def role(self) -> str:
        return next((role for tool, role in _ROLE_OF_TOOL.items() if tool in self.tools), "prose")


@dataclass(frozen=True)
class Say:
    text: str = ""
    thinking: str = ""
    calls: Sequence[tuple[str, Json | str]] = ()  # a string goes out as it is, valid JSON or not
    ids: Sequence[str] | None = None  # None: fresh ones
    stop: str = "end"  # "end", "length", "refusal", "rejected", or a wire's own word
    usage: Usage | None = None  # None: a token for every four characters
    reports_usage: bool = True


@dataclass(frozen=True)
class Fault:
    """`Fault(429, retry_after=2)`, `Fault(400, "prompt is too long")`, `Fault(kind="cut")`.

    "drop" closes the connection unanswered. The other kinds begin a reply, and then "stall" sends only keep-alives,
    "cut" ends the body with no terminal event, "reset" breaks the connection and "error" sends an error event.
    """

    status: int = 500
    message: str = "scripted failure"
    code: str | None = None
    retry_after: float | str | None = None
    kind: Literal["status", "drop", "stall", "cut", "reset", "error"] = "status"
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """Exactly this, as a sloppy server would send it. A list is a stream of events; anything else is one body."""

    content: list[Json | str] | Json | str
    status: int = 200


class Refused(Exception):
    """The real service would answer this request with a 400."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Refused(problem)


def require_name(name: str) -> None:
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"illegal tool name or call id {name!r}")


def require_unique(ids: Iterable[str]) -> None:
    repeated = [call_id for call_id, times in Counter(ids).items() if times > 1]
    require(not repeated, f"repeated ids: {repeated}")


def require_object(arguments: str) -> None:
    try:
        require(isinstance(json.loads(arguments), dict), f"arguments are not an object: {arguments!r}")
    except ValueError:
        raise Refused(f"arguments are not JSON: {arguments!r}") from None


def seal(model: str, thinking: str) -> str:
    """A signature that only this model gives to exactly this thinking."""
    return hashlib.sha256(f"{model}\n{thinking}".encode()).hexdigest()


def pieces(text: str) -> list[str]:
    size = max(7, len(text) // 200)
    return [text[start : start + size] for start in range(0, len(text), size)]


def text_of(content: str | list[Json] | None) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content or () if "text" in part)


def openai_error(fault: Fault) -> Json:
    kind = "server_error" if fault.status >= 500 else "invalid_request_error"
    code = fault.code or {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(fault.status)
    return {"error": {"message": fault.message, "type": kind, "param": None, "code": code}}
