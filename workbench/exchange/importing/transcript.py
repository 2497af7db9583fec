"""What every reader makes: a run in a form that no format owns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from workbench.core.events import Voice
from workbench.core.messages import Json, Role
from workbench.core.money import NANO, Usage
from workbench.core.results import Outcome


@dataclass
class Content:
    text: str = ""
    pictures: list[tuple[str, bytes]] = field(default_factory=list)  # each with its media type

    @classmethod
    def joined(cls, parts: Iterable["Content"]) -> "Content":
        parts = list(parts)
        return cls("\n".join(part.text for part in parts if part.text), [p for part in parts for p in part.pictures])


@dataclass
class Result:
    content: Content
    outcome: Outcome = "ok"
    at: float | None = None
    exit_code: int | None = None
    seconds: float | None = None


@dataclass
class Call:
    id: str
    name: str
    arguments: Json
    broken: str | None = None
    result: Result | None = None


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    calls: list[Call] = field(default_factory=list)
    model: str = ""
    usage: Usage | None = None
    nano_usd: int | None = None
    at: float | None = None
    seconds: float | None = None


@dataclass
class Said:
    voice: Voice
    content: Content
    title: str = ""
    at: float | None = None
    fresh: bool = False  # the context begins again with it


@dataclass
class Audit:
    passed: bool
    title: str
    text: str
    at: float | None = None


@dataclass
class Round:
    number: int
    at: float | None = None


@dataclass
class Thread:
    """One context. A thread among its items is a sub-agent."""

    role: Role = "executor"
    label: str = ""
    model: str = ""
    system: str = ""
    tools: list[Json] = field(default_factory=list)
    items: list["Item"] = field(default_factory=list)
    usage: Usage | None = None  # the source's totals, which may count sub-agents too
    nano_usd: int | None = None
    at: float | None = None


Item = Reply | Said | Audit | Round | Thread


@dataclass
class Transcript:
    agent: str
    items: list[Said | Audit | Round | Thread]  # with no round among them, each of the user's messages begins one
    goal: str = ""  # if empty, the user's first message
    folder: str = ""
    ending: str = ""  # how the source says that it ended
    usage: Usage | None = None
    nano_usd: int | None = None


def walk(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        if isinstance(item, Thread):
            yield from walk(item.items)


def nano(usd: float | None) -> int | None:
    return None if usd is None else round(usd * NANO)
