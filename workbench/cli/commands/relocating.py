"""`workbench relocate`."""

from argparse import Namespace

from workbench.cli.printing import print_summary, say
from workbench.client import Workbench
from workbench.client.stored import relocating


def relocate(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    notes = relocating.relocate(run, arguments.folder, project=arguments.project, base_url=arguments.base_url)
    summary = run.summary()
    if not arguments.json:
        say("\n".join([f"Run {run.id} works in {summary.workspace}.", *notes]))
    print_summary(summary, arguments.json)
    return 0
