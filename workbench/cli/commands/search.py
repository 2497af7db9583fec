"""`search`: words in one run, or in all."""

import sys
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.inputs import flag
from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.history.search import Query
from workbench.client.history.search import search as find
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count
from workbench.core.text import printable


def search(arguments: Namespace) -> int:
    workbench, limit = Workbench(), flag(arguments, "limit", parse_count)
    if not limit:
        raise BadInput("--limit: it must be above zero.")
    runs = [
        run.id for run in (workbench.link.control.runs() if arguments.run is None else [workbench.run(arguments.run)])
    ]
    query = Query(" ".join(arguments.text), arguments.role, arguments.tool, arguments.outcome)
    page = find(workbench.home, runs, query, arguments.page, limit)
    if arguments.json:
        print_json(asdict(page))
        return 0
    for hit in page.hits:
        say(f"{hit.run} {hit.seq:>6}  round {hit.round}  {hit.title}\n{'':>17}{hit.snippet}")
    if page.next_page:
        say(f"There are more. Add --page {page.next_page}")
    elif not page.hits:
        say("Nothing was found.")
    for run, why in page.unreadable.items():
        print(printable(f"workbench: run {run} was not searched. {why}"), file=sys.stderr)
    return 0
