"""`eval` and `experiments`."""

import math
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from workbench.cli import eval_tables
from workbench.cli.inputs import flag, read_count, read_nano_usd
from workbench.cli.printing import print_json, say
from workbench.client import ModelSpec, Workbench
from workbench.client.starting.defaults import saved_model
from workbench.client.starting.models import inherit
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import parse_price
from workbench.core.text import one_line
from workbench.evaluate.experiments import control, grid, store
from workbench.evaluate.experiments.model import Experiment, Setup
from workbench.evaluate.experiments.report import as_csv, as_json, save_report
from workbench.evaluate.experiments.runner import halting_on_signals, run_experiment
from workbench.evaluate.experiments.tasks import bundled_tasks
from workbench.evaluate.experiments.validation import validate
from workbench.exchange.writing import destination

_ERRORS, _UNFINISHED, _INTERRUPTED = 1, 3, 130
_OF_THE_GRID = (
    "workflow model repeats base_url price effort context_window max_output_tokens manager_model auditor_model "
    "trial_usd trial_tokens max_rounds name"
)


def evaluate(arguments: Namespace) -> int:
    if [arguments.folder is not None, arguments.bundled, arguments.resume is not None].count(True) != 1:
        raise BadInput("Give one of these: a folder of tasks, --bundled, or --resume ID.")
    bench, folder = Workbench(), str(bundled_tasks()) if arguments.bundled else arguments.folder
    _check_outputs(arguments)
    if arguments.detach:
        _refuse(arguments, "csv validate", "--detach")
    shared: dict[str, Any] = {
        "max_nano_usd": flag(arguments, "max_usd", read_nano_usd),
        "max_tokens": flag(arguments, "max_tokens", read_count),
        "parallel": flag(arguments, "parallel", read_count),
    }
    if arguments.resume is not None:
        _refuse(arguments, f"{_OF_THE_GRID} task time_factor validate", "--resume")
        experiment = control.reopen(bench, arguments.resume, retry_errors=arguments.retry_errors, **shared)
    elif arguments.retry_errors:
        raise BadInput("--retry-errors goes with --resume ID.")
    elif arguments.validate:
        _refuse(arguments, f"{_OF_THE_GRID} max_usd max_tokens csv rows", "--validate")
        return _validate(bench, folder, arguments, min(shared["parallel"] or 2, grid.MOST_PARALLEL))
    else:
        experiment = control.create_experiment(bench, _setup(bench, folder, arguments, shared), arguments.name or "")
    if arguments.detach:
        _report(control.detach(bench, experiment.id), arguments)
        return 0
    if not arguments.json:
        print(f"Experiment {experiment.id}: {len(experiment.trials):,} trials", file=sys.stderr, flush=True)
    with halting_on_signals() as halt, _progress(len(experiment.trials), quiet=arguments.json) as show:
        experiment = run_experiment(bench, experiment.id, halt, lambda now: show(now.done, eval_tables.tally(now)))
    _report(experiment, arguments)
    if experiment.status != "finished":
        return _INTERRUPTED if experiment.status == "stopped" else _UNFINISHED
    return _ERRORS if experiment.errors else 0


def experiments(arguments: Namespace) -> int:
    bench = Workbench()
    if arguments.verb != "show":
        _refuse(arguments, "csv rows", arguments.verb)
    if (arguments.id is None) != (arguments.verb == "list"):
        raise BadInput("Write `workbench experiments`, or `workbench experiments show|stop|delete ID`.")
    if arguments.verb == "list":
        problems: list[str] = []
        found = store.list_experiments(bench.home, problems)
        for problem in problems:
            print(f"workbench: {one_line(problem, 400)}", file=sys.stderr)
        if arguments.json:
            print_json([eval_tables.brief(experiment) for experiment in found])
        elif found or not problems:
            say("\n".join(eval_tables.listing(found)))
        return 0
    found_id = store.load_experiment(bench.home, arguments.id).id
    if arguments.verb == "delete":
        control.delete_experiment(bench, found_id)
        if arguments.json:
            print_json({"deleted": found_id})
        else:
            say(f"Experiment {found_id} is deleted, with its runs and their folders.")
        return 0
    _check_outputs(arguments)
    if arguments.verb == "stop":
        control.stop_experiment(bench, found_id)
    _report(store.load_experiment(bench.home, found_id), arguments)
    return 0


def _setup(bench: Workbench, folder: str, arguments: Namespace, shared: dict[str, Any]) -> Setup:
    given = shared | {
        "workflows": arguments.workflow,
        "only": arguments.task,
        "repeats": flag(arguments, "repeats", read_count),
        "manager": arguments.manager_model and ModelSpec(arguments.manager_model),
        "auditor": arguments.auditor_model and ModelSpec(arguments.auditor_model),
        "trial_nano_usd": flag(arguments, "trial_usd", read_nano_usd),
        "trial_tokens": flag(arguments, "trial_tokens", read_count),
        "max_rounds": flag(arguments, "max_rounds", read_count),
        "time_factor": flag(arguments, "time_factor", _factor),
    }
    models = _models(arguments, saved_model(bench.effective().settings))
    return Setup(folder=folder, models=models, **{name: value for name, value in given.items() if value})


def _models(arguments: Namespace, default: ModelSpec) -> tuple[ModelSpec, ...]:
    if not (names := arguments.model or ([default.name] if default.name else [])):
        raise BadInput("Name a model with --model PROVIDER:NAME, or an agent with --agent. scripted:liar needs no key.")

    def each(name: str, read: Callable[[str], Any] = str) -> list[Any]:
        texts = getattr(arguments, name) or [None]
        if len(texts) not in (1, len(names)):
            raise BadInput(f"Give --{name.replace('_', '-')} once, or once for each of the {len(names)} models.")
        return [flag(Namespace(**{name: text}), name, read) for text in texts] * (len(names) // len(texts))

    sizes = flag(arguments, "context_window", read_count), flag(arguments, "max_output_tokens", read_count)
    columns = zip(names, each("base_url"), each("effort"), each("price", parse_price), strict=True)
    models = tuple(ModelSpec(name, url, effort, price, *sizes) for name, url, effort, price in columns)
    return models if arguments.model else (inherit(models[0], default),)


def _factor(text: str) -> float:
    try:
        if math.isfinite(number := float(text)) and 0 < number <= 1000:
            return number
    except ValueError:
        pass
    raise BadInput(f"{text!r} is not a number above zero and up to 1000, such as 1.5.")


def _validate(bench: Workbench, folder: str, arguments: Namespace, parallel: int) -> int:
    factor = flag(arguments, "time_factor", _factor) or 1
    tasks, skipped = grid.runnable(bench, folder, tuple(arguments.task or ()))
    with _progress(len(tasks), quiet=True) as show:
        done = iter(range(1, len(tasks) + 1))
        found = validate(bench, tasks, parallel, factor, lambda: show(next(done), ""))
    valid = not any(each.problems for each in found)
    if arguments.json:
        tried, left_out = [each.model_dump() for each in found], [each.model_dump() for each in skipped]
        print_json({"valid": valid, "tasks": tried, "skipped": left_out})
    else:
        say("\n".join(eval_tables.validity(found, skipped)))
    return 0 if valid else _ERRORS


def _refuse(arguments: Namespace, names: str, beside: str) -> None:
    if given := next((name for name in names.split() if getattr(arguments, name) not in (None, False)), None):
        raise BadInput(f"--{given.replace('_', '-')} does not go with {beside}.")


def _check_outputs(arguments: Namespace) -> None:
    """Now, rather than after hours of trials."""
    if arguments.csv == "-":
        _refuse(arguments, "json", "--csv -")
    elif arguments.csv is not None:
        folder = flag(arguments, "csv", lambda given: destination(given).parent)
        if folder and not os.access(folder, os.W_OK):
            raise BadInput(f"--csv: cannot write in {folder}.")


def _report(experiment: Experiment, arguments: Namespace) -> None:
    if arguments.csv == "-":
        sys.stdout.write(as_csv(experiment, arguments.rows or "arms"))
        return
    if arguments.json:
        print_json(as_json(experiment))
    else:
        say("\n".join(eval_tables.report(experiment, arguments.rows or "tasks")))
    if arguments.csv:
        save_report(experiment, arguments.rows or "arms", arguments.csv)


@contextmanager
def _progress(total: int, *, quiet: bool) -> Iterator[Callable[[int, str], None]]:
    """A bar on a terminal. Elsewhere, unless it is to be quiet, a line whenever the count changes."""
    told = {0}

    def tell(done: int, words: str) -> None:
        if not quiet and done not in told:
            told.add(done)
            print(f"{done} of {total}: {words}", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield tell
        return
    columns = (BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("", total=total)
        yield lambda done, words: progress.update(bar, completed=done, description=words)
