"""`import`: a run from a file or a folder, or an experiment from a Harbor job."""

import sys
from argparse import Namespace

from workbench.cli.printing import print_json, print_summary, say
from workbench.cli.progress import counting
from workbench.client import Workbench
from workbench.client.exchanging.importing import import_run, located
from workbench.core.text import printable


def import_path(arguments: Namespace) -> int:
    workbench, wanted = Workbench(), arguments.format
    if wanted == "harbor-job" or (wanted is None and located(arguments.path).is_dir() and _is_job(arguments.path)):
        return _import_job(workbench, arguments)
    with counting("Importing") as progress:
        imported = import_run(workbench.link, arguments.path, progress, format=wanted)
    summary = workbench.run(imported.run_id).summary()
    for warning in imported.warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    if arguments.json:
        more = {"format": imported.format, "notes": imported.notes, "warnings": imported.warnings}
        print_json(summary.model_dump(mode="json") | more)
        return 0
    print_summary(summary, False)
    untold = [note for note in imported.notes if note not in (summary.answer or "")]
    say("\n".join(["", *untold, f"Open it: workbench {summary.id}"]))
    return 0


def _is_job(path: str) -> bool:
    from workbench.evaluate.harbor.jobs import is_job

    return is_job(path)


def _import_job(workbench: Workbench, arguments: Namespace) -> int:
    from workbench.cli.eval_tables import report
    from workbench.evaluate.experiments.report import as_json
    from workbench.evaluate.harbor.jobs import import_job

    with counting("Importing") as progress:
        experiment = import_job(workbench, arguments.path, progress)
    if arguments.json:
        print_json(as_json(experiment) | {"format": "harbor-job"})
    else:
        say("\n".join(report(experiment, "tasks")))
    return 0
