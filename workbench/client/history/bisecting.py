"""Finds the call after which a command first fails, on throw-away views of a run's snapshots."""

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from workbench.client.run import Run
from workbench.client.setup.variables import secrets_of_servers
from workbench.core import bisection
from workbench.core.calling.redirection import redirect
from workbench.core.commands import message
from workbench.core.config import RunConfig
from workbench.core.errors import BadInput
from workbench.core.results import CheckResult, Culprit
from workbench.core.text import count, one_line

Outcome = Literal["found", "never_passed", "never_failed", "never_broke"]


@dataclass(frozen=True)
class Probe:
    seq: int  # the files were as after this event
    result: CheckResult


@dataclass(frozen=True)
class Bisection:
    outcome: Outcome
    culprit: Culprit | None
    probes: tuple[Probe, ...]  # in the order tried
    snapshots: int
    complete: bool = True  # False: it holds only for the snapshots that were tried

    def in_words(self) -> str:
        if self.culprit:
            return bisection.culprit_words(self.culprit)
        where = f"the run's {count(self.snapshots, 'snapshot')}"
        where = where if self.complete else f"{len(self.probes)} evenly spread ones of {where}"
        if self.outcome == "never_passed":
            said = one_line(self.probes[-1].result.output, 300)
            return f"It never passed, on {where}." + (f" It last said: {said}" if said else "")
        if self.outcome == "never_failed":
            return f"It never failed, on {where}."
        return f"It failed at the start, and never again once it had passed, on {where}."


def bisect(
    run: Run, check: str, *, after: int = 0, through: int | None = None, on_probe: Callable[[Probe], None] | None = None
) -> Bisection:
    """It blocks. `on_probe` may raise to call it off."""
    # The window loads this module with its first run, and has no other use for the tools.
    from workbench.client.exchanging.adopting import require_own
    from workbench.client.history.errands import errand
    from workbench.engine.bisecting import search
    from workbench.tools.workplace import LocalWorkplace

    run.link.refuse_agents()
    require_own(run, "run a check in")
    state = run.state()
    check, through = message(check, "check"), state.seq if through is None else through
    if not 0 <= after <= through <= state.seq:
        raise BadInput(f"Events {after} to {through} are no range of this run, whose last is {state.seq}.")
    suspects = bisection.changes(run.log.records(after, kinds=bisection.FILE_KINDS, through=through))
    first = suspects[0].before if suspects else run.log.state(max(through, 1)).tree
    if first is None:
        raise BadInput("The run has no snapshot there yet.")
    probes, passed = list[Probe](), dict[int, bool]()
    start = suspects[0].seq - 1 if suspects else through

    def seen(place: int, result: CheckResult) -> None:
        probes.append(Probe(suspects[place - 1].seq if place else start, result))
        if on_probe:
            on_probe(probes[-1])

    async def work(workplace: LocalWorkplace, command: str) -> Culprit | None:
        try:
            return await search(workplace, command, first, suspects, passed, seen, thorough=True)
        finally:
            await workplace.close()

    with ExitStack() as stack:
        name, objects = stack.enter_context(errand(run.link, like=run.id))
        config = _viewing(state.config, stack)
        _, of_servers = secrets_of_servers(run.link, state.config)
        hidden = sorted({*run.link.keys.values(), *of_servers}, key=len, reverse=True)  # one may hold another
        workplace = LocalWorkplace(config, run.link.home, name, objects, lambda: hidden)
        culprit = asyncio.run(work(workplace, redirect(check, config, shell=True)))
    outcomes: dict[frozenset[bool], Outcome] = {frozenset([True]): "never_failed", frozenset([False]): "never_passed"}
    outcome = "found" if culprit else outcomes.get(frozenset(passed.values()), "never_broke")
    return Bisection(outcome, culprit, tuple(probes), len(suspects) + 1, bool(culprit) or len(passed) > len(suspects))


def _viewing(config: RunConfig, stack: ExitStack) -> RunConfig:
    """Views need the sandbox, even for a run that has it off, and a folder to stand in for."""
    changes: dict[str, object] = {"sandbox": config.sandbox.model_copy(update={"enabled": True})}
    if not Path(config.workspace).is_dir():
        empty = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="workbench-bisect-"))).resolve()
        changes |= {"workspace": str(empty), "former": (*config.former, config.workspace)}
    return config.model_copy(update=changes)
