"""Best of N: forks that try one contract in parallel, under one budget. Their logs are all that there is of it."""

import secrets
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from workbench.client.forks.forking import Fork, ForkSpec
from workbench.client.run import Run
from workbench.client.starting.copying import Progress
from workbench.client.starting.models import ModelSpec, require_prices
from workbench.client.workbench import Workbench
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.budget import left_this_period
from workbench.core.config import Pool
from workbench.core.deciding import checks
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.state import Spend, State
from workbench.core.summary import Summary
from workbench.core.verdicts import Verdict

MOST_TRIES = 16


@dataclass(frozen=True)
class Standing:
    summary: Summary
    model: str  # the executor's
    verdict: Verdict | None  # None: not audited yet
    failing_checks: int  # the contract's, the standing ones and the person's
    spend: Spend  # on this contract
    settled: bool  # its round is over
    kept: bool = False  # it was chosen, and the others are stopped

    @property
    def passed(self) -> bool:
        return bool(self.verdict and self.verdict.passed)

    @property
    def rank(self) -> tuple[object, ...]:
        """The lowest is the best: by checks, then verdict, then cost."""
        unmet = sum(not item.met for item in self.verdict.criteria) if self.verdict else 0
        cost = (self.spend.unpriced, self.spend.priced_nano_usd, self.spend.usage.total)
        return self.verdict is None, self.failing_checks, not self.passed, unmet, cost


def start(
    workbench: Workbench,
    run: Run,
    count: int,
    *,
    models: Sequence[ModelSpec] = (),
    number: int | None = None,
    max_nano_usd: int | None = None,
    progress: Progress | None = None,
) -> list[Run]:
    """Tries the contract of round `number`, by default the latest. The executors take `models` in turn."""
    if not 2 <= count <= MOST_TRIES or len(models) > count:
        raise BadInput(f"Ask for 2 to {MOST_TRIES} tries, and at least one for each model.")
    assigned = [r for r in run.log.records(kinds=[e.ContractAssigned.kind]) if number in (None, r.round)]
    if not assigned:
        raise BadInput(f"Round {number} has no contract." if number else "The run has no contract yet.")
    at, now = assigned[-1], run.state()
    money, caps = _budget(run.log.state(at.seq), now, count, max_nano_usd)
    contest = secrets.token_hex(4)
    pool = None if money is None else Pool(id=contest, nano_usd=money, through_round=at.round)

    def entrant(model: ModelSpec) -> Fork:
        spec = ForkSpec(at=at.seq, roles={"executor": model}, breakpoints=[f"round:{at.round + 1}"], caps=caps)
        fork = Fork(run, spec, pool=pool, contest=contest)
        require_prices(fork.config.models, pool is not None, workbench.settings())
        return fork

    chosen = list(islice(cycle(models or [ModelSpec()]), count))
    for model in models:  # so that none is made if one cannot be
        entrant(model)
    forks: list[Run] = []
    try:
        forks.extend(entrant(model).make(progress) for model in chosen)
    except BaseException:  # such as a copy that was called off; tries that never start would only be clutter
        for fork in forks:
            folder = Path(fork.state().config.workspace)
            fork.close()
            with suppress(WorkbenchError, OSError):
                _discard(workbench, fork.id, folder)
        raise
    for fork in forks:
        fork.post(c.Attend())
    return forks


def _discard(workbench: Workbench, run_id: str, folder: Path) -> None:
    from workbench.client.stored.deletion import NotFreed
    from workbench.workspace.copying.removal import remove_tree

    with suppress(NotFreed):
        workbench.delete(run_id)
    remove_tree(folder)


def _budget(then: State, now: State, count: int, given: int | None) -> tuple[int | None, c.Caps]:
    """Money is shared, and tokens are split evenly. By default both are what the run has left now."""
    limits, money = now.config.limits, given
    if money is None and limits.max_nano_usd is not None:
        money = limits.max_nano_usd - now.spent.priced_nano_usd
    if given is None and (period := left_this_period(now)) is not None:
        money = period if money is None else min(money, period)
    tokens = None if limits.max_tokens is None else (limits.max_tokens - now.spent.usage.total) // count
    if any(left is not None and left <= 0 for left in (money, tokens)):
        raise BadInput("The run has nothing left under its cap. Raise it, or give the tries a budget of their own.")
    own_cap = money and limits.max_nano_usd and then.spent.priced_nano_usd + money
    return money, c.Caps(max_nano_usd=own_cap, max_tokens=tokens and then.spent.usage.total + tokens)


def contest_of(workbench: Workbench, run_id: str) -> list[Summary]:
    """The tries that this run is one of, or else the latest that were made from it."""
    runs = workbench.runs()
    own = next((run.contest for run in runs if run.id == run_id), None)
    contest = own or next((run.contest for run in runs if run.parent == run_id and run.contest), None)
    return [run for run in reversed(runs) if contest and run.contest == contest]


def standings(workbench: Workbench, run_id: str) -> list[Standing]:
    """Best first."""
    found = []
    for summary in contest_of(workbench, run_id):
        with closing(workbench.run(summary.id)) as run:
            found.append(_standing(run))
    if len(left := [each for each in found if each.summary.status != "stopped"]) == 1 < len(found):
        found = [replace(each, kept=each is left[0] and not _waits_for_a_choice(each.summary)) for each in found]
    return sorted(found, key=lambda standing: standing.rank)


def _waits_for_a_choice(summary: Summary) -> bool:
    return any(spec.startswith("round:") for spec in summary.breakpoints)


def _standing(run: Run) -> Standing:
    summary, parted = run.summary(), run.state().origins[-1].seq
    over = run.log.after(parted, 1, kinds=[e.RoundStarted.kind])
    state = run.log.state(over[0].seq - 1) if over else run.state()
    judged = run.log.after(parted, 1, kinds=[e.VerdictReached.kind], through=state.seq)
    verdict = judged[0].event.verdict if judged and isinstance(judged[0].event, e.VerdictReached) else None
    failing = sum(not state.checks[check].result.passed for check in checks.required(state) if check in state.checks)
    settled = bool(over or summary.ended or (verdict and not summary.going))
    spend = sum(state.own_spend.values(), Spend())
    return Standing(summary, state.config.models.executor.label, verdict, failing, spend, settled)


def keep(workbench: Workbench, winner: Run) -> None:
    """Stops the other tries. This one waits to be resumed, with the parent's caps less what they spent."""
    state = winner.state()
    if not state.origins or not state.origins[-1].contest:
        raise BadInput(f"Run {winner.id} is not one of several tries.")
    if state.ended:
        raise BadInput(f"Run {winner.id} has ended. A follow-up continues it.")
    spent = Spend()
    for summary in contest_of(workbench, winner.id):
        if summary.id != winner.id:
            with closing(workbench.run(summary.id)) as rival:
                rival.stop()
                spent += sum(rival.state().own_spend.values(), Spend())
    origin = state.origins[-1]
    limits = winner.log.state(origin.seq).config.limits
    if workbench.home.log(origin.parent).exists():
        with closing(workbench.run(origin.parent)) as parent:
            limits = parent.state().config.limits
    caps = c.Caps(
        max_nano_usd=limits.max_nano_usd and max(1, limits.max_nano_usd - spent.priced_nano_usd),
        max_tokens=limits.max_tokens and max(1, limits.max_tokens - spent.usage.total),
    )
    winner.send(c.Configure(caps=caps))
    winner.send(c.SetBreakpoints(remove=tuple(point for point in state.config.breakpoints if point.kind == "round")))
