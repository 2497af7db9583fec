"""Completion in shells. The shell's script calls `workbench` for each Tab, so it never goes stale."""

import glob
import json
import os
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress

import argcomplete
from argcomplete.completers import BaseCompleter

from workbench.core.errors import WorkbenchError
from workbench.core.text import one_line
from workbench.store.home import Home

_FILES = {"FILE", "PATH", "SCENARIO"}
_KNOWN = {
    "PROVIDER:NAME": ("anthropic:", "openai:", "openai-chat:"),
    "FORMAT": ("html", "bundle", "atif", "otel"),
}
_MOST_RUNS = 200
_BREAKS = "_ARGCOMPLETE_COMP_WORDBREAKS"


def script(arguments: Namespace) -> int:
    print(argcomplete.shellcode(["workbench"], shell=arguments.shell, use_defaults=False))
    return 0


def complete(parser: ArgumentParser) -> None:
    """Answers the shell, and exits."""
    # Bash lists `@` among what parts words, yet replaces it with the rest of the word.
    os.environ[_BREAKS] = os.environ.get(_BREAKS, "").replace("@", "")
    argcomplete.autocomplete(parser, always_complete_options=False, default_completer=_Values())


class _Values(BaseCompleter):
    """A flag's placeholder in the help says what it takes, so a new flag needs no line here."""

    def __call__(self, *, prefix: str, action: Action, **_: object) -> Iterable[str]:
        kinds = set(str(action.metavar).split("|"))
        if kinds & {"RUN", "OTHER"}:
            return _runs()
        if "@FILE" in kinds and prefix.startswith("@"):
            return [f"@{path}" for path in _paths(prefix[1:])]
        if kinds & _FILES:
            return _paths(prefix)
        if "DIR" in kinds:
            return [path for path in _paths(prefix) if path.endswith("/")]
        return _KNOWN.get(str(action.metavar), ())


def _paths(prefix: str) -> list[str]:
    typed = prefix.removesuffix(os.path.basename(prefix))  # a `~` stays as it is
    found = glob.glob(f"{glob.escape(os.path.expanduser(typed))}{glob.escape(os.path.basename(prefix))}*")
    return sorted(f"{typed}{os.path.basename(path)}{'/' * os.path.isdir(path)}" for path in found)


def _runs() -> dict[str, str]:
    """With the goals, for the shells that show descriptions."""
    from workbench.store.control import Control

    found = {}
    with suppress(WorkbenchError, OSError):
        for entry in Control(Home.default()).runs()[:_MOST_RUNS]:
            found[entry.id] = ""
            with suppress(ValueError, LookupError, TypeError):
                found[entry.id] = one_line(json.loads(entry.summary)["title"], 60)
    return found
