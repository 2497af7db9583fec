"""The commands that list runs and look into their past, and their flags."""

from argparse import ArgumentParser

from workbench.cli.flags.subcommands import Commands


def add_looking(command: Commands) -> None:
    _log(command)
    show = command("show", "reading:show", "show a run's status, plan, facts, spend and answer")
    files = command("files", "past:files", "list a run's files, or print one, as they were at any event")
    _optional(files, "path", "a file or a folder")
    blame = command("blame", "past:blame", "show the call, contract and verdict behind each line of a file")
    blame.add_argument("path", metavar="PATH")
    for each in (show, files, blame):
        each.add_argument("--at", metavar="SEQ", help="as it was after this event")
    show.add_argument("--since", metavar="SEQ", help="only what was verified, failed and spent after this event")
    diff = command("diff", "past:diff", "show what changed in a run, a round or a call, or between two events")
    _optional(diff, "path", "only this file or folder")
    diff.add_argument("--from", metavar="SEQ", help="since this event; by default the start")
    diff.add_argument("--to", metavar="SEQ", help="up to this event; by default the latest")
    diff.add_argument("--round", metavar="N", help="in this round")
    diff.add_argument("--call", metavar="SEQ", help="in this tool call")
    context = command("context", "context:context", "show what a model call was sent, and what was new in it")
    _optional(context, "seq", "the latest call up to this event; by default of all")
    context.add_argument("--full", action="store_true", help="print the text of every part")
    context.add_argument("--body", action="store_true", help="print only the JSON body for the provider")
    _search(command)


def _log(command: Commands) -> None:
    command("list", "reading:list_runs", "list the runs, newest first", run=False)
    events = command("events", "reading:events", "print a run's log")
    events.add_argument("--after", metavar="SEQ", default="0", help="only later events")
    events.add_argument("--kind", type=str.lower, action="append", default=[], help="only this kind; repeatable")
    events.add_argument("--full", action="store_true", help="do not shorten long text")
    events.add_argument("--follow", action="store_true", help="go on printing while the run works")
    output = command("output", "reading:output", "print the stored output of a call or a check")
    output.add_argument("seq", metavar="SEQ", help="its event")


def _search(command: Commands) -> None:
    search = command("search", "search:search", "find words in one run or in all, newest first", run=False)
    search.add_argument("text", metavar="TEXT", nargs="*", help="may be left out if a filter is given")
    search.add_argument("--run", metavar="RUN", help="only in this run")
    search.add_argument("--role", default="", help="manager, executor, auditor or person")
    search.add_argument("--tool", default="", help="a tool's name, or check")
    search.add_argument("--outcome", default="", help="of a call, such as error or denied; or passed or failed")
    search.add_argument("--limit", metavar="N", default="50", help="hits on a page")
    search.add_argument("--page", metavar="TOKEN", help="go on where the last page ended")


def _optional(parser: ArgumentParser, name: str, about: str) -> None:
    """With nargs="?", argparse would refuse it after a flag."""
    parser.add_argument(name, metavar=f"[{name.upper()}]", help=about).required = False
