"""Asks at the terminal what a waiting run needs. With no terminal, nothing prompts."""

import sys

from workbench.cli.printing import say
from workbench.client import Run
from workbench.core.summary import Summary


def ask_person(run: Run, summary: Summary) -> bool:
    """Whether the run goes on."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or summary.reason != "question":
        return False
    say(summary.detail)
    choices = {str(number): choice for number, choice in enumerate(summary.choices, 1)}
    for number, choice in choices.items():
        say(f"  {number}. {choice}")
    typed = _line("Your answer (empty to answer later): ")
    if typed:
        run.answer(choices.get(typed, typed))
    return bool(typed)


def _line(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        return ""
