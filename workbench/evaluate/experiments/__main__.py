"""The detached process of one experiment. It gets its keys on standard input, and closes its output once it runs."""

import json
import os
import sys
from contextlib import suppress
from functools import cache

from workbench.client import Workbench
from workbench.client.exchanging.redacting import own_secrets
from workbench.diagnostics.background import run_logged
from workbench.evaluate.experiments.runner import halting_on_signals, run_experiment


@cache
def _announce() -> None:
    with open(os.dup(sys.stdout.fileno()), "wb", buffering=0) as output:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        with suppress(BrokenPipeError):  # the window has closed already
            output.write(b"running\n")


def main(experiment_id: str) -> int:
    given = json.load(sys.stdin)
    bench = Workbench(environ=given["environ"])
    bench.link.keys.update(given["keys"])

    def serve() -> None:
        with halting_on_signals() as halt:
            run_experiment(bench, experiment_id, halt, lambda _: _announce())

    return run_logged(bench.home, f"experiment {experiment_id}", serve, lambda: own_secrets(bench.link))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
