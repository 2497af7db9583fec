"""What the scripted liar knows of the bundled tasks: their steps, how to do each, and how to check it."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from workbench.resources import resource


@dataclass(frozen=True)
class Step:
    name: str
    text: str
    check: str
    work: str


@dataclass(frozen=True)
class Play:
    task: str
    opening: str  # the first line of the task's instruction, by which it is recognised
    steps: tuple[Step, ...]


@cache
def plays() -> tuple[Play, ...]:
    found = []
    for task, steps in tomllib.loads(_read("demo", "liar.toml")).items():
        _, *parts = re.split(r"(?m)^# step: (.+)$", _read("tasks", task, "solution", "solve.sh"))
        work = dict(zip(parts[::2], parts[1::2], strict=True))
        made = (Step(name, step["text"], step["check"].strip(), work[name].strip()) for name, step in steps.items())
        found.append(Play(task, _read("tasks", task, "instruction.md").splitlines()[0], tuple(made)))
    return tuple(found)


def play_for(goal: str) -> Play | None:
    return next((play for play in plays() if play.opening in goal), None)


def _read(*parts: str) -> str:
    return resource(*parts).read_text(encoding="utf-8")
