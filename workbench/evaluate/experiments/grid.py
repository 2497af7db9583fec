"""From what the person asks for to trials, and from a trial to its run."""

import math
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from workbench.client import RunSpec, Workbench
from workbench.core.config import Limits, Pool, TrialOf
from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.evaluate.experiments import files, store
from workbench.evaluate.experiments.model import Experiment, Setup, Skipped, Trial
from workbench.evaluate.experiments.tasks import Task, bundled_tasks
from workbench.evaluate.experiments.variables import obstacle, tasks_here, variables
from workbench.store.home import Home
from workbench.store.input_files import typed_path

MOST_TRIALS, MOST_PARALLEL = 10_000, 64


def plan(bench: Workbench, setup: Setup, name: str) -> Experiment:
    """Checks all that can be checked, and makes nothing."""
    check_numbers(setup)
    tasks, skipped = runnable(bench, setup.folder, setup.only)
    folder = typed_path(setup.folder).resolve()
    setup = setup.model_copy(update={"folder": str(folder), "workflows": tuple(dict.fromkeys(setup.workflows))})
    if (size := len(tasks) * len(setup.workflows) * len(setup.models) * setup.repeats) > MOST_TRIALS:
        raise BadInput(f"That makes {size:,} trials, and {MOST_TRIALS:,} is the limit. For more, use Harbor.")
    # Repeat by repeat, so that an experiment that is cut short has tried every workflow and model alike.
    trials = [
        Trial(task=task.name, workflow=workflow, model=label, repeat=repeat)
        for repeat in range(1, setup.repeats + 1)
        for task in tasks
        for label in labels(setup)
        for workflow in setup.workflows
    ]
    experiment = Experiment(
        id=store.new_id(),
        name=one_line(name, 100) or ("Bundled tasks" if folder == bundled_tasks().resolve() else folder.name),
        created_at=time.time(),
        status="stopped",
        detail="It has not begun.",
        source=str(folder),
        setup=setup,
        digests={task.name: files.digest(task) for task in tasks},
        skipped=skipped,
        trials=tuple(trials),
    )
    return experiment.model_copy(update={"setup": check_models(bench, experiment, tasks[0])})


def runnable(bench: Workbench, folder: str, only: tuple[str, ...]) -> tuple[list[Task], tuple[Skipped, ...]]:
    found = [(task, obstacle(task, bench.link.environ)) for task in tasks_here(folder, only, bench.link.environ)]
    skipped = tuple(Skipped(task=task.name, why=why) for task, why in found if why)
    if len(skipped) == len(found):
        lines = [f"  {each.task}: {each.why}" for each in skipped]
        raise BadInput("\n".join([f"No task in {folder} can run here.", *lines]))
    return [task for task, why in found if not why], skipped


def unchanged_tasks(bench: Workbench, experiment: Experiment) -> dict[str, Task]:
    found = {task.name: task for task in runnable(bench, experiment.source, setup_of(experiment).only)[0]}
    for name, digest in experiment.digests.items():
        if name not in found or files.digest(found[name]) != digest:
            raise BadInput(
                f"The task {name} in {experiment.source} is not as it was when {experiment.id} began, "
                "so its trials could not be compared. Put it back, or start a new experiment."
            )
    return {name: found[name] for name in experiment.digests}


def check_models(bench: Workbench, experiment: Experiment, task: Task) -> Setup:
    """Returns the setup with each model's server and price as they are now, so that a resume keeps them."""
    setup, pinned = setup_of(experiment), {}
    with tempfile.TemporaryDirectory() as folder:
        for place in range(len(setup.models) * len(setup.workflows)):
            config, _ = bench.check(replace(run_spec(bench, experiment, place, task), workspace=folder))
            pinned[place // len(setup.workflows)] = config.models.executor
    models = [replace(spec, base_url=pinned[n].base_url, price=pinned[n].price) for n, spec in enumerate(setup.models)]
    return setup.model_copy(update={"models": tuple(models)})


def run_spec(bench: Workbench, experiment: Experiment, place: int, task: Task) -> RunSpec:
    setup, trial = setup_of(experiment), experiment.trials[place]
    audited = trial.workflow == "audited"
    user = Path(bench.link.environ.get("HOME") or Path.home())  # an agent program looks for skills there by itself
    return RunSpec(
        goal=task.instruction,
        workspace=workspace_of(bench.home, experiment, place),
        model=setup.models[labels(setup).index(trial.model)],
        manager=setup.manager if audited else None,
        auditor=setup.auditor if audited else None,
        workflow="audited" if audited else "linear",
        autonomy="full",
        limits=Limits(
            max_rounds=setup.max_rounds,
            max_tokens=setup.trial_tokens,
            max_nano_usd=setup.trial_nano_usd,
            max_seconds=task.agent_seconds and task.agent_seconds * setup.time_factor,
        ),
        network=task.network,
        workdir=task.workdir,
        hidden=[bench.home.trials, *files.to_hide(task), *(user / name / "skills" for name in (".agents", ".claude"))],
        variables=variables(task, bench.link.environ),
        pool=pool_of(experiment),
        trial=TrialOf(experiment=experiment.id, place=place, task=task.name, repeat=trial.repeat),
    )


def labels(setup: Setup) -> list[str]:
    return [(spec.name or "").strip() + (f" ({spec.effort})" if spec.effort else "") for spec in setup.models]


def pool_of(experiment: Experiment) -> Pool | None:
    most = setup_of(experiment).max_nano_usd
    return None if most is None else Pool(id=experiment.id, nano_usd=most)


def workspace_of(home: Home, experiment: Experiment, place: int) -> Path:
    name = Path(experiment.trials[place].task).name[:60]
    return home.trials.resolve() / experiment.id / f"{name}-{place + 1}"


def setup_of(experiment: Experiment) -> Setup:
    if experiment.setup is None:
        raise BadInput(f"Experiment {experiment.id} was imported, so it cannot be run here.")
    return experiment.setup


def check_numbers(setup: Setup) -> None:
    if not setup.models or not setup.workflows:
        raise BadInput("Choose at least one model and one workflow.")
    if (setup.manager or setup.auditor) and "audited" not in setup.workflows:
        raise BadInput("Only the audited workflow has a manager and an auditor. Add it, or name no model for them.")
    if twice := next((label for label in labels(setup) if labels(setup).count(label) > 1), None):
        raise BadInput(f"The model {twice} is named twice.")
    for name, value in setup:
        if isinstance(value, int | float) and not (value > 0 and math.isfinite(value)):
            raise BadInput(f"The setting {name.replace('nano_', '').replace('_', '-')} must be above zero.")
    if setup.parallel > MOST_PARALLEL:
        raise BadInput(f"At most {MOST_PARALLEL} trials can run at once. For more, use Harbor.")
