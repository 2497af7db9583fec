"""Deleting a stored run, and telling one where its folder is now."""

from argparse import Namespace

from workbench.cli.printing import answer, print_summary, say
from workbench.client import Workbench
from workbench.client.stored import relocating
from workbench.core.text import count


def delete(arguments: Namespace) -> int:
    freed = Workbench().delete(arguments.run)
    return answer(arguments.json, {"freed_bytes": freed}, f"Deleted. That freed {count(freed, 'byte')} of snapshots.")


def relocate(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    notes = relocating.relocate(run, arguments.folder, project=arguments.project, base_url=arguments.base_url)
    summary = run.summary()
    if not arguments.json:
        say("\n".join([f"Run {run.id} works in {summary.workspace}.", *notes]))
    if summary.reason == "workspace" and not arguments.json:  # its words are still about the old folder
        say(f"\nNext: workbench resume {run.id}")
    else:
        print_summary(summary, arguments.json)
    return 0
