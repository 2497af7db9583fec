"""The program's own log, and reports of its errors."""

from argparse import Namespace

from workbench.cli.printing import print_json, say
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count
from workbench.diagnostics import logs, reports
from workbench.store.home import Home


def show(arguments: Namespace) -> int:
    home = Home.default()
    crashes = reports.saved(home)
    found: dict[str, object] = {"folder": str(logs.folder(home)), "crashes": list(map(str, crashes))}
    if arguments.path:
        text = str(logs.folder(home))
    elif arguments.crash and not crashes:
        raise BadInput("No crash has been recorded. `workbench logs --report` describes the present.")
    elif arguments.crash or arguments.report:
        found["report"] = text = crashes[-1].read_text("utf-8", "replace") if arguments.crash else reports.report(home)
    else:
        found["lines"] = lines = logs.recent(home, parse_count(arguments.lines))
        text = "\n".join(lines) or f"Nothing has been logged in {logs.folder(home)}."
    if arguments.json:
        print_json(found)
    else:
        say(text.rstrip())
    return 0
