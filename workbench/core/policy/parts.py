"""Splits a call's command line into the parts that are judged, and looks through each."""

from dataclasses import dataclass, replace
from functools import lru_cache

from workbench.core.policy.command import Command, TooComplex
from workbench.core.policy.embedded import scripts
from workbench.core.policy.grammar import Budget
from workbench.core.policy.script import read_script
from workbench.core.policy.wrappers import wrapped

_MOST_LAYERS = 16


@dataclass(frozen=True)
class Part:
    written: Command  # what an allow rule must cover
    runs: tuple[Command, ...]  # the command, and all that it runs in turn: what deny rules and risks look at


@lru_cache(maxsize=128)
def parts_of(text: str) -> tuple[Part, ...] | None:
    """None if the text is too long or too deeply nested."""
    budget = Budget()
    try:
        return tuple(Part(command, tuple(_layers(command, budget, 0))) for command in read_script(text, budget))
    except (TooComplex, RecursionError):
        return None


def _layers(command: Command, budget: Budget, depth: int) -> list[Command]:
    if depth > _MOST_LAYERS:
        raise TooComplex
    budget.spend(steps=1 + len(command.words) // 8)
    inner = [replace(layer, writes=(), reads=()) for layer in wrapped(command) if layer.words]
    for script in filter(None, scripts(command)):
        inner += read_script(script, budget, command.folders)
    return [command, *(layer for each in inner for layer in _layers(each, budget, depth + 1))]
