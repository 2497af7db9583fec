"""Asks at the terminal for a key, or for what a waiting run needs. With no terminal, nothing prompts."""

import getpass
import sys

from workbench.cli.printing import gate_lines, say
from workbench.client import Run
from workbench.core.errors import BadInput
from workbench.core.gates import Gate
from workbench.core.summary import Summary


def ask_key() -> str:
    if not (key := (getpass.getpass("Key: ") if sys.stdin.isatty() else sys.stdin.readline()).strip()):
        raise BadInput("Standard input held no key.")
    return key


def ask_person(run: Run, summary: Summary) -> bool:
    """Whether the run goes on."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    if summary.reason == "gate" and summary.gates:
        return _ask_gate(run, summary.gates[0])
    return summary.reason == "question" and _ask_question(run, summary)


def _ask_gate(run: Run, gate: Gate) -> bool:
    say("\n".join(gate_lines(gate)))
    always = ", a: always allow" if gate.always else ""
    typed = _line(f"Approve? (y: yes{always}, n: no, empty: later) ").lower()
    if typed in ("y", "yes") or (typed == "a" and always):
        run.approve(gate.id, always="run" if typed == "a" else None)
    elif typed in ("n", "no"):
        run.deny(gate.id, _line("Why not? The model is told: "))
    else:
        return False
    return True


def _ask_question(run: Run, summary: Summary) -> bool:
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
