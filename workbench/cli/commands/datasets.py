"""`dataset`: runs as training data."""

from argparse import Namespace
from contextlib import closing

from workbench.cli.printing import print_json, say
from workbench.cli.progress import counting
from workbench.client import Workbench
from workbench.client.exchanging.datasets import DatasetSpec, count_dataset, write_dataset
from workbench.core.errors import BadInput
from workbench.core.messages import ROLES
from workbench.evaluate.experiments.rewards import rewards_by_run
from workbench.evaluate.experiments.store import load_experiment
from workbench.exchange.writing import destination


def dataset(arguments: Namespace) -> int:
    workbench, roles = Workbench(), arguments.role or ["executor"]
    runs, rewards = _runs(workbench, arguments), rewards_by_run(workbench.home)
    spec = DatasetSpec(arguments.kind, runs, ROLES if "all" in roles else roles, rewards, arguments.whole_turns)
    path = None if arguments.output is None else destination(arguments.output)
    with counting("Reading") as progress:
        report = write_dataset(workbench, spec, path, progress) if path else count_dataset(workbench, spec, progress)
    if arguments.json:
        print_json(report.as_json() | {"output": path and str(path)})
        return 0
    say(f"Wrote {report.headline()} to {path}" if path else f"{report.headline()}. To write them, add --output FILE.")
    for caution in report.cautions():
        say(caution)
    if report.skipped:
        say("Skipped:")
    for number, why in report.reasons():
        say(f"{number:>8,}  {why}")
    return 0


def _runs(workbench: Workbench, arguments: Namespace) -> list[str]:
    if arguments.all == bool(arguments.runs or arguments.experiment):
        raise BadInput("Name runs or --experiment ID, or else give --all.")
    if arguments.all:
        return [entry.id for entry in reversed(workbench.link.control.runs())]
    runs = []
    for name in arguments.runs:
        with closing(workbench.run(name)) as run:
            runs.append(run.id)
    for name in arguments.experiment:
        runs += [trial.run for trial in load_experiment(workbench.home, name).trials if trial.run]
    return runs
