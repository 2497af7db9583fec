"""What a finished command means as a check."""

from typing import Literal

from workbench.core.results import CheckResult
from workbench.workspace.running.commands import Commands, Finished
from workbench.workspace.running.output import Outputs

SHOWN = 3_000
_CANNOT_RUN = (126, 127)
_MISUSE = 2  # bash's code for a syntax error, and many a program's for a plain failure


def refusal(command: str) -> str | None:
    """Why this text is no command, if it is none."""
    if "\0" in command:
        return "A command cannot hold a NUL character. To make one, use printf '\\0'."
    return None if command.strip() else "The command is empty."


def judge(command: str, finished: Finished, commands: Commands, outputs: Outputs) -> CheckResult:
    """Blocks."""
    outcome: Literal["passed", "failed", "timeout", "error"]
    if finished.code is None:
        outcome = "timeout"
    elif finished.code in _CANNOT_RUN or (finished.code == _MISUSE and not commands.parses(command)):
        outcome = "error"
    else:
        outcome = "failed" if finished.code else "passed"
    shown = outputs.show(finished.output, SHOWN)
    return CheckResult(
        outcome=outcome, exit_code=finished.code, output=shown.text, output_ref=shown.ref, seconds=finished.seconds
    )
