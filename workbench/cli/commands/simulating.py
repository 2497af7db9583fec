"""`simulate`."""

import signal
import sys
from argparse import Namespace
from contextlib import nullcontext
from functools import cache

from rich.console import Console

from workbench.cli import inputs
from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.evaluate.simulation import running
from workbench.evaluate.simulation.scenario import load_scenario
from workbench.evaluate.simulation.words import report_lines
from workbench.system import signals


def simulate(arguments: Namespace) -> int:
    scenario = load_scenario(arguments.scenario)
    model, judge = inputs.model(arguments, ""), inputs.model(arguments, "judge_")
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # so that the run is ended and listed
    signals.listen()

    @cache
    def tell(day: int) -> None:
        if status:
            status.update(f"Day {day} of {scenario.days}")
        elif arguments.progress:
            print(f"Day {day} of {scenario.days}", file=sys.stderr, flush=True)

    with Console(stderr=True).status("Starting") if sys.stderr.isatty() else nullcontext() as status:
        report = running.simulate(
            Workbench(),
            scenario,
            model if model.name else None,
            caps=inputs.caps(arguments),
            judge_model=judge if judge.name else None,
            on_day=tell,
        )
    if arguments.json:
        print_json(report.model_dump(mode="json") | {"passed": report.passed})
    else:
        say("\n".join(report_lines(report)))
    return 0 if report.passed else 1
