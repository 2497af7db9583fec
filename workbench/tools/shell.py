"""Running a command, and reading more of what it printed."""

import asyncio

from pydantic import BaseModel, Field

from workbench.core.results import Outcome, ToolResult
from workbench.core.text import count
from workbench.tools.base import Tool, ToolContext, ToolError
from workbench.workspace.running.checks import refusal
from workbench.workspace.site import Site

SHOWN = 12_000
LONGEST_SECONDS = 24 * 3600


class ShellArguments(BaseModel):
    command: str
    timeout: float | None = Field(
        None, allow_inf_nan=False, description="Seconds. Give it only if the default is wrong."
    )


class ReadOutputArguments(BaseModel):
    id: str = Field(description="From the note in the shortened output.")
    offset: int = Field(0, description="The character to start at.")


def site_of(context: ToolContext) -> Site:
    assert context.site, "only a workplace can run commands"
    return context.site


def require_command(command: str) -> None:
    if problem := refusal(command):
        raise ToolError(f"Nothing ran. {problem}", "invalid")


async def _shell(arguments: ShellArguments, context: ToolContext) -> ToolResult:
    require_command(arguments.command)
    site, asked = site_of(context), arguments.timeout or 0
    seconds = min(asked, LONGEST_SECONDS) if asked > 0 else context.config.limits.command_seconds
    finished = await site.run(arguments.command, seconds, context.view, outside=context.outside)
    shown = await asyncio.to_thread(site.outputs.show, finished.output, SHOWN)
    keep = "Use it in the command that starts it." if context.view else "Use start_process to keep one running."
    outcome: Outcome = "timeout" if finished.code is None else "error" if finished.code else "ok"
    notes = []
    if finished.code is None:
        notes.append(f"[Timed out after {seconds:g} s, and ended with its children. Slow work needs a larger timeout.]")
        notes.append(f"[A server never finishes. {keep}]")
    elif finished.code or not shown.text.strip():
        notes.append(f"[Exit code {finished.code}{'' if shown.text.strip() else ', no output'}]")
    if finished.left_behind:
        notes.append(f"[Ended {count(finished.left_behind, 'background job')} that the command left running. {keep}]")
    confined = site.protection.level == "sandbox" and not context.outside
    if finished.code and confined and "Read-only file system" in shown.text:
        notes.append("[The sandbox lets commands write only to the workspace, /tmp and tool caches.]")
    text = "\n".join(filter(None, (shown.text.rstrip("\n"), *notes)))
    return ToolResult(outcome=outcome, text=text, exit_code=finished.code, output_ref=shown.ref)


async def _read_output(arguments: ReadOutputArguments, context: ToolContext) -> ToolResult:
    text = await asyncio.to_thread(site_of(context).outputs.read, arguments.id.strip())
    if text is None:
        raise ToolError("No output has that id. Copy the id from the note in a shortened output.", "invalid")
    if not 0 <= arguments.offset < len(text):
        raise ToolError(f"`offset` must be from 0 to {len(text) - 1}.", "invalid")
    end = min(arguments.offset + SHOWN, len(text))
    more = f"Go on with offset={end}." if end < len(text) else "That is the end."
    return ToolResult(
        text=f"{text[arguments.offset : end]}\n[Characters {arguments.offset} to {end} of {len(text)}. {more}]"
    )


SHELL = Tool(
    name="shell",
    description=(
        "Run a bash command in the workspace, and get its output and errors. Each call is a new shell: files stay, "
        "but cd and variables do not. There is no terminal and no input. Whatever the command leaves running is "
        "ended. Put scratch files in $TMPDIR. Long output is shortened to its start and end."
    ),
    arguments=ShellArguments,
    run=_shell,
    roles=("executor", "auditor"),
    changes_files=True,
)
READ_OUTPUT = Tool(
    name="read_output",
    description=f"Read {SHOWN:,} characters of an output that was shortened, without running its command again.",
    arguments=ReadOutputArguments,
    run=_read_output,
    roles=("executor", "auditor"),
)
