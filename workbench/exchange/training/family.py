"""A run and its forks. They hold copies of the same replies, and may know different things about them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import get_args

from workbench.core.messages import Json, Role
from workbench.exchange.training.chat import Chat
from workbench.exchange.training.steps import BY_THE_PERSON, Judge, Step, Turn


@dataclass
class Family:
    turns: list[Turn]  # a parent's come before its forks'
    chosen: Collection[str]  # the other runs only bear witness
    roles: Collection[Role]
    chat: Chat
    skipped: Counter[str]
    met: set[str]  # the replies of earlier families; a bundle can bring the same run in again

    def __post_init__(self) -> None:
        """A shared turn has one outcome: that of the highest judge in any fork, and among equals the stricter."""
        copies: dict[str, list[Turn]] = defaultdict(list)
        for turn in self.turns:
            copies[turn.steps[-1].key].append(turn)
        for same in copies.values():
            best = max(same, key=_authority).outcome
            reward = next((turn.reward for turn in same if turn.reward is not None), None)
            for turn in same:
                turn.outcome, turn.reward = best, reward if turn.reward is None else turn.reward
        faults = {step.key: step.fault for turn in self.turns for step in turn.steps if step.fault in BY_THE_PERSON}
        for step in (step for turn in self.turns for step in turn.steps):
            if fault := faults.get(step.key):
                step.blame(fault)

    def replies(self) -> Iterator[Step]:
        """Each once. One that led to a pass in any fork was no dead end, so that fork speaks for it."""
        copies: dict[str, list[Step]] = defaultdict(list)
        for turn in self.turns:
            for step in turn.steps if turn.run in self.chosen else ():
                copies[step.key].append(step)
        for same in copies.values():
            step = max(same, key=_merit)
            if step.turn.role not in self.roles:
                self.skipped["role"] += 1
                continue
            known = step.key in self.met
            self.met.add(step.key)
            if copied := len(same) - (not known):
                self.skipped["shared"] += copied
            if not known and self.usable(step):
                yield step

    def usable(self, step: Step) -> bool:
        if reason := "agent" if step.agent else "images" if step.context.pictured else None:
            self.skipped[reason] += 1
        return reason is None


def source(step: Step, redact: Callable[[str], str]) -> Json:
    """Each column keeps one type, since `datasets` takes the types from the start of a file."""
    turn = step.turn
    return {
        "run": turn.run,
        "seq": step.seq,
        "round": turn.round,
        "role": turn.role,
        "model": redact(step.reply.model),
        "scripted": step.scripted,
        "imported": step.imported,
        "verdict": turn.outcome.verdict if turn.outcome else "none",
        "judge": turn.outcome.judge if turn.outcome else "none",
        "reward": turn.reward,
    }


def _authority(turn: Turn) -> tuple[int, bool]:
    return (get_args(Judge).index(turn.outcome.judge), not turn.outcome.good) if turn.outcome else (-1, False)


def _merit(step: Step) -> tuple[bool, ...]:
    turn = step.turn
    good = bool(turn.outcome and turn.outcome.good)
    return good, turn.outcome is not None, step.fault is None, not turn.failed_task, turn.reward is not None
