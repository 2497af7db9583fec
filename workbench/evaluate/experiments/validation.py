"""Tries the tasks themselves: each one's solution must pass, and doing nothing must fail."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workbench.client import Workbench
from workbench.core.errors import WorkbenchError
from workbench.core.frozen import Frozen
from workbench.core.text import one_line
from workbench.evaluate.experiments import files
from workbench.evaluate.experiments.model import PASS_MARK
from workbench.evaluate.experiments.tasks import Task
from workbench.evaluate.experiments.verifier import OUTPUT, Examiner, require_sandbox
from workbench.workspace.copying.removal import remove_tree


class Validity(Frozen):
    task: str
    solution: float | None  # the rewards; None: there was none
    nothing: float | None
    problems: tuple[str, ...]


def validate(
    bench: Workbench,
    tasks: Sequence[Task],
    parallel: int = 2,
    time_factor: float = 1,
    on_done: Callable[[], None] = lambda: None,
) -> list[Validity]:
    """No model is called, and nothing is kept."""
    examiner = Examiner(bench.home, bench.link.environ, require_sandbox(), time_factor, threading.Event())
    bench.home.create()

    def one(task: Task) -> Validity:
        solved, wrong = _attempt(examiner, task, solving=True)
        untouched, too_easy = _attempt(examiner, task, solving=False)
        on_done()
        problems = tuple(filter(None, (wrong, too_easy)))
        return Validity(task=task.name, solution=solved, nothing=untouched, problems=problems)

    with ThreadPoolExecutor(parallel) as threads:
        try:
            return list(threads.map(one, tasks))
        finally:
            examiner.halt.set()


def _attempt(examiner: Examiner, task: Task, *, solving: bool) -> tuple[float | None, str]:
    if solving and not (task.folder / "solution" / "solve.sh").is_file():
        return None, "It has no solution/solve.sh."
    # In the home, which no agent at work can see.
    folder = Path(tempfile.mkdtemp(prefix="validation-", dir=examiner.home.root)).resolve()
    try:
        files.lay_out(task, folder / "files")
        solved = examiner.solve(task, folder / "files", folder / "agent") if solving else None
        reward = examiner.verify(task, folder / "files", folder / "agent", folder / "results")
        if not solved:
            return reward, "Doing nothing passes." if reward >= PASS_MARK else ""
        if solved.code is None:
            return reward, "Its solution ran out of time."
        said = solved.output if solved.code else (folder / "results" / OUTPUT).read_text(encoding="utf-8")
        why = f"Its solution fails, with a reward of {reward:g}. {one_line(said[-300:], 300)}"
        return reward, "" if reward >= PASS_MARK else why.strip()
    except (WorkbenchError, OSError) as error:
        return None, f"{'With its solution' if solving else 'With nothing done'}: {error}"
    finally:
        remove_tree(folder)
