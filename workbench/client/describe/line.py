"""What the descriptions share."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Tone = Literal["heading", "plain", "quiet", "claim", "good", "bad", "attention", "person"]

WAITING = {
    "gate": "Needs your approval",
    "question": "Asks you a question",
    "budget": "Reached a limit",
    "breakpoint": "At a breakpoint",
    "paused": "Paused",
    "stuck": "Stuck",
    "provider": "Provider needs you",
    "workspace": "Folder needs you",
    "unknown_effect": "Outcome unknown",
}


@dataclass(frozen=True)
class Line:
    tone: Tone
    title: str
    body: str = ""


def moment_words(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%a %Y-%m-%d %H:%M}"
