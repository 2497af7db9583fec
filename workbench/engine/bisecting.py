"""Runs a check on past snapshots, each in a throw-away view, to find the change that broke it."""

from collections.abc import Callable, Sequence

from workbench.api.journal import Journal
from workbench.api.workplace import Workplace
from workbench.core import bisection
from workbench.core.actions import Bisect
from workbench.core.calling.redirection import redirect
from workbench.core.events import Bisected
from workbench.core.results import CheckResult, Culprit
from workbench.engine.recorder import Recorder

_DIFF = 1500


async def search(
    workplace: Workplace,
    check: str,
    first: str,
    suspects: Sequence[Culprit],
    passed: dict[int, bool],
    on_result: Callable[[int, CheckResult], None],
    *,
    thorough: bool = False,
) -> Culprit | None:
    """`passed` holds what is already known, by place, and gains what is found."""
    trees = [first, *(suspect.after for suspect in suspects)]
    seconds: list[float] = []
    while (place := bisection.next_place(passed, len(suspects), seconds if thorough else [])) is not None:
        same = next((other for other in passed if trees[other] == trees[place]), None)
        if same is None:
            result = await workplace.run_check(check, trees[place])
            seconds.append(result.seconds)
            on_result(place, result)
        passed[place] = result.passed if same is None else passed[same]
    if not (found := bisection.bracket(passed)):
        return None
    culprit = suspects[found[0]]
    return culprit.model_copy(update={"diff": await workplace.diff(culprit.before, culprit.after, _DIFF)})


async def bisect(recorder: Recorder, workplace: Workplace, journal: Journal, action: Bisect) -> None:
    suspects = bisection.changes(journal.records(action.since, kinds=bisection.FILE_KINDS))
    check, results, culprit = redirect(action.check, recorder.state.config, shell=True), list[CheckResult](), None
    if suspects:
        # What snapshots omit may have broken it, so the old files must be seen to pass still.
        results.append(await workplace.run_check(check, suspects[0].before))
    if results and results[0].passed:
        known = {0: True, len(suspects): False}
        culprit = await search(
            workplace, check, suspects[0].before, suspects, known, lambda _, result: results.append(result)
        )
    seconds = round(sum(result.seconds for result in results), 3)
    recorder.commit(Bisected(check=action.check, culprit=culprit, tried=len(results), seconds=seconds))
