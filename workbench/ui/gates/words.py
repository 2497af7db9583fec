"""What a gate asks, and what each answer does."""

import math

from workbench.core.gates import Gate
from workbench.core.text import duration, one_line

_TOOLS = {
    "shell": "run a command",
    "start_process": "start a process",
    "write_file": "write a file",
    "edit_file": "edit a file",
    "read_file": "read a file",
    "search": "search the files",
}
_OTHERS = {
    "check": "A check waits to be run",
    "plan": "Review the plan",
    "contract": "Review the contract",
    "verdict": "Review the verdict",
    "result": "Review the result",
}
_DENIALS = {
    "call": "The call is not run, and the model is told why.",
    "check": "The check is not run, and so does not pass.",
    "plan": "The manager gets your reason, and plans again.",
    "contract": "The manager gets your reason, and assigns again.",
    "verdict": "The manager gets your objection. Work that passed is rejected.",
    "result": "The manager gets your reason, and the run goes on.",
}
DEFERRED = "Deferred while you were away. Its node is blocked until you answer."


def heading(gate: Gate) -> str:
    if gate.kind != "call":
        return _OTHERS[gate.kind]
    tool = gate.tool or ""
    return f"The {gate.role} wants to {_TOOLS.get(tool) or 'use ' + one_line(tool, 60)}"


def denial(gate: Gate) -> str:
    return _DENIALS[gate.kind]


def countdown(seconds: float) -> str:
    return f"Deferred in {duration(max(0, math.ceil(seconds)))}"
