"""Start, resume, stop and delete an experiment. Everything here blocks."""

import json
import os
import subprocess
import threading
from contextlib import closing, suppress

from workbench.client import Workbench
from workbench.client.processes.shutdown import end_owners
from workbench.client.stored.deletion import NotFreed, delete_run
from workbench.core.commands import Pause
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.summary import Summary
from workbench.evaluate.experiments import grid, store
from workbench.evaluate.experiments.model import Experiment, Setup, Trial
from workbench.evaluate.experiments.runner import STOPPED_BY_HAND, holding
from workbench.evaluate.experiments.verifier import require_sandbox
from workbench.store.home import make_private_folder
from workbench.system import children, itself
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.environment import without_secrets


def create_experiment(bench: Workbench, setup: Setup, name: str = "") -> Experiment:
    """One that nothing serves yet. Raises BadInput, having made nothing, if it cannot run as asked."""
    bench.link.refuse_agents()
    bench.link.control.require_usable()
    experiment = grid.plan(bench, setup, name)
    require_sandbox()
    try:
        make_private_folder(bench.home.trials)
    except OSError as error:
        raise BadInput(f"Cannot keep the trials' folders in {bench.home.trials}: {error.strerror}.") from error
    store.save_experiment(bench.home, experiment)
    return experiment


def reopen(
    bench: Workbench,
    experiment_id: str,
    *,
    max_nano_usd: int | None = None,
    max_tokens: int | None = None,
    parallel: int | None = None,
    retry_errors: bool = False,
) -> Experiment:
    """Readies it to go on. A budget is the new total, with what is already spent."""
    bench.link.refuse_agents()
    with holding(bench.home, experiment_id) as experiment:
        setup = grid.setup_of(experiment)
        if max_nano_usd is not None and setup.max_nano_usd is None:
            raise BadInput(f"Experiment {experiment.id} began with no money cap, and cannot get one. Cap its tokens.")
        given = {"max_nano_usd": max_nano_usd, "max_tokens": max_tokens, "parallel": parallel}
        setup = setup.model_copy(update={name: value for name, value in given.items() if value is not None})
        grid.check_numbers(setup)
        trials = tuple(
            _again(trial) if retry_errors and trial.status == "error" else trial for trial in experiment.trials
        )
        changes: dict[str, object] = {"setup": setup, "trials": trials}
        if not all(trial.over for trial in trials):
            changes |= {"status": "stopped", "detail": "It is about to go on."}
        experiment = experiment.model_copy(update=changes)
        grid.check_models(bench, experiment, next(iter(grid.unchanged_tasks(bench, experiment).values())))
        store.save_experiment(bench.home, experiment)
        return experiment


def start_detached(bench: Workbench, setup: Setup, name: str = "") -> Experiment:
    return detach(bench, create_experiment(bench, setup, name).id)


def resume_detached(
    bench: Workbench,
    experiment_id: str,
    *,
    max_nano_usd: int | None = None,
    max_tokens: int | None = None,
    retry_errors: bool = False,
) -> None:
    found = reopen(bench, experiment_id, max_nano_usd=max_nano_usd, max_tokens=max_tokens, retry_errors=retry_errors)
    detach(bench, found.id)


def detach(bench: Workbench, experiment_id: str) -> Experiment:
    """Returns once a process serves it, which outlasts this one. The keys reach that through a pipe."""
    home, link = bench.home, bench.link
    log = home.experiments / experiment_id / "runner.log"
    with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as errors:
        process = subprocess.Popen(
            itself.command("workbench.evaluate.experiments", experiment_id),
            env=without_secrets(link.environ) | {"WORKBENCH_HOME": str(home.root)},
            cwd=home.root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            **children.detached(),
        )
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(json.dumps({"environ": link.environ, "keys": link.keys}).encode())
    with process.stdout:
        began = process.stdout.readline()
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    if not began:
        said = log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise WorkbenchError(f"Experiment {experiment_id} did not start. {said or f'See {log}.'}")
    return store.load_experiment(home, experiment_id)


def stop_experiment(bench: Workbench, experiment_id: str) -> None:
    """Its runs are paused, so that it can be resumed."""
    bench.link.refuse_agents()
    found = store.load_experiment(bench.home, experiment_id).id
    end_owners([bench.home.experiment_lock(found)])
    with holding(bench.home, found) as experiment:
        if experiment.status == "running":  # its process died, and left the runs at work
            for summary in _runs(bench, experiment):
                if summary.going:
                    with closing(bench.run(summary.id)) as run:
                        run.post(Pause())
            store.save_experiment(
                bench.home, experiment.model_copy(update={"status": "stopped", "detail": "Stopped by you."})
            )


def delete_experiment(bench: Workbench, experiment_id: str) -> None:
    """With its runs and their workspaces. Forks stay, as do runs that were followed up or are another's too."""
    bench.link.refuse_agents()
    bench.link.control.require_usable()
    home = bench.home
    with holding(home, experiment_id) as experiment:
        others = (other for other in store.list_experiments(home) if other.id != experiment.id)
        shared = {trial.run for other in others for trial in other.trials}
        runs = [run for run in _runs(bench, experiment) if run.id not in shared and not _followed_up(bench, run)]
        unfreed: NotFreed | None = None
        for summary in runs:
            if summary.going:
                with closing(bench.run(summary.id)) as run:
                    run.stop()
                    run.wait()
            try:
                delete_run(summary.id, bench.link, free=summary is runs[-1])
            except NotFreed as error:  # said last, or an experiment without its runs would stay
                unfreed = error
        in_use = {summary.workspace for summary in bench.runs()}
        try:
            for place in range(len(experiment.trials)) if experiment.setup else ():
                if str(workspace := grid.workspace_of(home, experiment, place)) not in in_use:
                    remove_tree(workspace)
            remove_tree(home.experiments / experiment.id)
        except OSError as error:
            raise WorkbenchError(f"Cannot delete all of experiment {experiment.id}: {error}") from error
    with suppress(OSError):
        (home.trials / experiment.id).rmdir()
    if unfreed:
        raise unfreed


def _runs(bench: Workbench, experiment: Experiment) -> list[Summary]:
    named = {trial.run for trial in experiment.trials}
    return [run for run in bench.runs() if run.id in named or (run.trial and run.trial.experiment == experiment.id)]


def _followed_up(bench: Workbench, summary: Summary) -> bool:
    if summary.trial:
        return False
    with closing(bench.run(summary.id)) as run:
        return bool(run.state().follow_ups)


def _again(trial: Trial) -> Trial:
    """The same run goes on, or is judged again. Only one that the person stopped cannot."""
    if trial.error == STOPPED_BY_HAND or not trial.run:
        return Trial(task=trial.task, workflow=trial.workflow, model=trial.model, repeat=trial.repeat)
    return trial.model_copy(update={"status": "running", "error": ""})
