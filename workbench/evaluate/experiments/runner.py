"""Works through an experiment's trials. Whoever holds the experiment's lock alone writes its file."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path

from workbench.client import Workbench
from workbench.client.run import Run
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.money import format_usd
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.evaluate.experiments import files, grid, store
from workbench.evaluate.experiments.attending import Attendant, Rest
from workbench.evaluate.experiments.model import SAID_DONE, Experiment, Status, status_of
from workbench.evaluate.experiments.verifier import Examiner, Halted, require_sandbox
from workbench.store.home import Home, make_private_folder
from workbench.store.locks import own
from workbench.system import signals

MOST_ERRORS = 3  # of runs in a row, after which the rest would probably end the same way
STOPPED_BY_HAND = "You stopped its run."
_TICK_SECONDS, _SAVE_SECONDS = 0.2, 2.0


@contextmanager
def holding(home: Home, experiment_id: str) -> Iterator[Experiment]:
    found = store.resolve(home, experiment_id)
    with own(home.experiment_lock(found)) as owned:
        if not owned:
            raise BadInput(f"Experiment {found} is running. `workbench experiments stop {found}` stops it.")
        yield store.load_experiment(home, found)


@contextmanager
def halting_on_signals() -> Iterator[threading.Event]:
    """For the main thread. After one signal, a second ends the process at once, which a resume also survives."""
    halt = threading.Event()
    numbers = [*signals.STOPS, *(() if _ignored(signals.HANG_UP) else (signals.HANG_UP,))]

    def handle(number: int, _: object) -> None:
        halt.set()
        signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, handle) for number in numbers}
    signals.listen()
    try:
        yield halt
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _ignored(number: int) -> bool:
    return signal.getsignal(number) == signal.SIG_IGN  # as under nohup


def run_experiment(
    bench: Workbench,
    experiment_id: str,
    halt: threading.Event | None = None,
    on_progress: Callable[[Experiment], None] = lambda _: None,
) -> Experiment:
    """Until every trial is over, a budget is spent or `halt` is set. It blocks, and so calls `on_progress`."""
    with holding(bench.home, experiment_id) as experiment:
        return _Runner(bench, experiment, halt or threading.Event()).run(on_progress)


class _Runner:
    def __init__(self, bench: Workbench, experiment: Experiment, halt: threading.Event) -> None:
        self._bench, self._home, self._halt, self._setup = bench, bench.home, halt, grid.setup_of(experiment)
        self._tasks = grid.unchanged_tasks(bench, experiment)
        self._examiner = Examiner(bench.home, bench.link.environ, require_sandbox(), self._setup.time_factor, halt)
        self._base = experiment.model_copy(update={"status": "running", "detail": ""})
        self._trials, self._changing = list(experiment.trials), threading.RLock()
        self._closing: tuple[Status, str] | None = None  # why no more trials begin
        self._pausing = threading.Event()  # as `halt`, but work that has ended is still judged
        self._errors = 0

    def run(self, on_progress: Callable[[Experiment], None]) -> Experiment:
        self._adopt_runs()
        saved, saved_at = self._save(), time.monotonic()
        on_progress(saved)
        make_private_folder(self._home.trials)
        self._mind_tokens()
        places = [place for place, trial in enumerate(self._trials) if not trial.over]
        places.sort(key=lambda place: self._trials[place].run is None)  # those under way come first
        with ThreadPoolExecutor(self._setup.parallel, "trial") as threads:
            left = {threads.submit(self._try, place) for place in places}
            try:
                while left:
                    done, left = wait(left, _TICK_SECONDS)
                    if self._halt.is_set():
                        self._pausing.set()
                    for future in done:
                        future.result()
                    if time.monotonic() - saved_at > _SAVE_SECONDS and self._now() != saved:
                        saved, saved_at = self._save(), time.monotonic()
                    on_progress(self._now())
            except BaseException:
                self._halt.set()
                self._pausing.set()
                raise
        status, detail = self._closing or ("stopped", "Stopped by you.")
        if all(trial.over for trial in self._trials):
            status, detail = "finished", ""
        self._base = self._base.model_copy(update={"status": status, "detail": detail})
        return self._save()

    def _adopt_runs(self) -> None:
        """A crash may have come between making a run and noting it. Nothing has served such a run."""
        for summary in self._bench.runs():
            ours = summary.trial and summary.trial.experiment == self._base.id and summary.last_seq == 1
            if ours and summary.trial and self._trials[summary.trial.place].run is None:
                self._change(summary.trial.place, run=summary.id, status="running")

    def _try(self, place: int) -> None:
        if self._closing or self._halt.is_set():
            return
        try:
            with closing(self._run_of(place)) as run:
                self._see_through(place, run)
        except Halted:
            pass
        except (WorkbenchError, OSError) as error:
            self._change(place, status="error", error=one_line(str(error), 400))
        self._save()

    def _run_of(self, place: int) -> Run:
        trial = self._trials[place]
        if trial.run and self._home.log(trial.run).exists():
            return self._bench.run(trial.run)
        task = self._tasks[trial.task]
        files.lay_out(task, grid.workspace_of(self._home, self._base, place))
        run = self._bench.create(grid.run_spec(self._bench, self._base, place, task))
        self._change(place, run=run.id, status="running", ending="")
        self._save()  # before any worker sees it
        return run

    def _see_through(self, place: int, run: Run) -> None:
        def look(summary: Summary, state: State) -> None:
            self._change(place, usage=summary.usage_by_role, seconds=round(state.worked, 3))
            self._mind_tokens()

        attendant = Attendant(run, self._pausing, look)
        rest = attendant.stop() if self._trials[place].ending else attendant.attend(grid.pool_of(self._base))
        if rest.kind == "cut":
            self._change(place, ending=rest.detail)
            self._save()  # or, after a crash, the stop would look like the person's
            rest = attendant.stop()
        self._note(rest)
        if rest.kind == "error":
            raise WorkbenchError(rest.detail)
        if rest.kind != "ended":
            return
        state, trial = run.state(), self._trials[place]
        if state.status == "stopped" and not trial.ending:
            raise WorkbenchError(STOPPED_BY_HAND)
        self._change(place, ending=trial.ending or state.status, said_done=state.status in SAID_DONE)
        workspace, results = grid.workspace_of(self._home, self._base, place), self._results(place)
        reward = self._examiner.verify(self._tasks[trial.task], workspace, self._home.scratch(run.id), results)
        self._change(place, reward=reward, status=status_of(reward))

    def _results(self, place: int) -> Path:
        return store.verifier_folder(self._home, self._base.id, place).resolve()

    def _note(self, rest: Rest) -> None:
        with self._changing:
            self._errors = self._errors + 1 if rest.kind == "error" else 0
            if self._errors >= MOST_ERRORS:
                self._close("trouble", f"{MOST_ERRORS} trials in a row ended in an error. The last: {rest.detail}")
        if rest.kind == "budget" and rest.detail == "day":
            self._close("budget", "The daily cap is spent. Raise it, or resume tomorrow.")
        elif rest.kind == "budget":
            most = format_usd(self._setup.max_nano_usd)
            self._close("budget", f"The next call could pass the budget of {most}. Raise it to go on.")

    def _mind_tokens(self) -> None:
        most = self._setup.max_tokens
        if most is not None and sum(trial.tokens for trial in self._trials) >= most:
            self._close("budget", f"The budget of {most:,} tokens is used. Raise it to go on.")
            self._pausing.set()

    def _close(self, status: Status, detail: str) -> None:
        self._closing = self._closing or (status, detail)

    def _change(self, place: int, **changes: object) -> None:
        with self._changing:
            self._trials[place] = self._trials[place].model_copy(update=changes)

    def _now(self) -> Experiment:
        return self._base.model_copy(update={"trials": tuple(self._trials)})

    def _save(self) -> Experiment:
        with self._changing:
            store.save_experiment(self._home, now := self._now())
            return now
