"""`import`: a run from a file or a folder."""

import sys
from argparse import Namespace

from workbench.cli.printing import print_json, print_summary
from workbench.client import Workbench
from workbench.client.importing import import_run
from workbench.core.text import printable


def import_path(arguments: Namespace) -> int:
    workbench = Workbench()
    imported = import_run(workbench.link, arguments.path, format=arguments.format)
    summary = workbench.run(imported.run_id).summary()
    for warning in imported.warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    if arguments.json:
        more = {"format": imported.format, "notes": imported.notes, "warnings": imported.warnings}
        print_json(summary.model_dump(mode="json") | more)
    else:
        print_summary(summary, False)
    return 0
