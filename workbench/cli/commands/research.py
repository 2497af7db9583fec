"""Web search and fetched pages at the command line."""

from argparse import Namespace

from workbench.cli.printing import print_json, say
from workbench.cli.prompts import ask_key
from workbench.client import Workbench
from workbench.client.setup.research import WebSearch, page_text
from workbench.core.config import BRAVE_KEY
from workbench.core.deciding.research import page_line
from workbench.core.errors import BadInput


def web_search(arguments: Namespace) -> int:
    search = WebSearch(Workbench())
    if arguments.key and not search.set_key(ask_key()):
        raise BadInput(f"This system has no usable keyring. Set {BRAVE_KEY} instead.")
    if arguments.service:
        search.set(arguments.service, arguments.url)
    now = search.read()
    keyless = now.service == "brave" and not search.has_key()
    if arguments.json:
        print_json({**dict(now), "needs_key": keyless})
    else:
        say(" ".join(filter(None, (now.service, now.url, f"(no key: set {BRAVE_KEY})" if keyless else ""))))
    return 0


def pages(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    fetched = run.state().pages
    if arguments.url and arguments.url not in fetched:
        raise BadInput(f"The run has not fetched {arguments.url}. `workbench pages {run.id}` lists its pages.")
    if arguments.url:
        page = fetched[arguments.url]
        text = page_text(run, page)
        print_json({**dict(page), "text": text}) if arguments.json else say(text)
    elif arguments.json:
        print_json([dict(page) for page in fetched.values()])
    else:
        say("\n".join(map(page_line, fetched.values())) or "The run has fetched no page.")
    return 0
