"""Puts the parser together from `flags`. Values stay text here; the handlers read them."""

import difflib
import os
import re
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter

from workbench.cli.flags.datasets import add_dataset
from workbench.cli.flags.debugging import add_debugging
from workbench.cli.flags.evaluating import add_evaluation
from workbench.cli.flags.exporting import add_export
from workbench.cli.flags.importing import add_import
from workbench.cli.flags.itself import add_itself
from workbench.cli.flags.looking import add_looking
from workbench.cli.flags.memory import add_memory
from workbench.cli.flags.models import add_models
from workbench.cli.flags.service import add_service
from workbench.cli.flags.settings import add_settings
from workbench.cli.flags.starting import add_starting
from workbench.cli.flags.steering import add_steering
from workbench.cli.flags.stored import add_stored
from workbench.cli.flags.subcommands import Commands
from workbench.cli.flags.tools import add_tools
from workbench.cli.flags.waking import add_waking

_ABOUT = """Supervise AI agents on long jobs. With no command, or with a run's id, it opens the window."""
_EXIT_CODES = """exit codes:
  0  verified, or the command did its job    2  bad input
  1  ended unverified                        3  the run sleeps or waits for a person
  70 an unexpected error; `workbench logs --crash` prints its report
  130  interrupted"""


class _Version(Action):
    """argparse's own needs the text beforehand, and finding that would slow every command."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from workbench.system.about import version

        print(f"workbench {version()}")
        parser.exit()


def parse(words: list[str]) -> Namespace:
    parser, names = _built()
    if "_ARGCOMPLETE" in os.environ:
        from workbench.cli.commands.completion import complete

        complete(parser)
    if not words or (words[0] not in names and not words[0].startswith("-")):
        close = difflib.get_close_matches(words[0], names, 1, 0.7) if words else []
        if len(words) > 1 or (close and not re.fullmatch("[0-9a-f]+", words[0])):
            parser.error(f"there is no command {words[0]!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
        return Namespace(handler="opening:window", run=words[0] if words else None)
    return parser.parse_args(words)


def build() -> ArgumentParser:
    return _built()[0]


def _built() -> tuple[ArgumentParser, list[str]]:
    """With the names of its commands."""
    parser = ArgumentParser(
        "workbench", description=_ABOUT, epilog=_EXIT_CODES, formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", "-V", action=_Version, nargs=0, default=SUPPRESS, help="print the version")
    command = Commands(parser)
    add_starting(command)
    add_steering(command)
    add_debugging(command)
    add_waking(command)
    add_looking(command)
    add_tools(command)
    add_memory(command)
    add_evaluation(command)
    add_import(command)
    add_export(command)
    add_dataset(command)
    add_settings(command)
    add_models(command)
    add_stored(command)
    add_service(command)
    add_itself(command)
    return parser, command.names
