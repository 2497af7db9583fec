"""Starting, reading and stopping a process that outlasts a call."""

import asyncio

from pydantic import BaseModel, ConfigDict, Field

from workbench.core.results import ToolResult
from workbench.tools.base import Tool, ToolContext, ToolError
from workbench.tools.shell import SHOWN, require_command, site_of
from workbench.workspace.running.background import MOST_RUNNING, Job

_FIRST_NEWS_SECONDS = 1.0
_SETTLING_SECONDS = 0.2  # a process that fails at once has ended by then
_LONGEST_WAIT = 120


class StartArguments(BaseModel):
    command: str


class ReadArguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: str = Field("", description="Such as p1.")
    wait: float = Field(0, allow_inf_nan=False, description=f"Seconds to wait for new output, {_LONGEST_WAIT} at most.")


class StopArguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: str = Field(description="Such as p1.")


async def _start(arguments: StartArguments, context: ToolContext) -> ToolResult:
    require_command(arguments.command)
    site = site_of(context)
    if len(site.background.running()) >= MOST_RUNNING:
        raise ToolError(f"{MOST_RUNNING} processes run already. Stop one first.\n{_listing(context)}")
    job = await site.start(arguments.command, outside=context.outside)
    try:
        await job.wait_for_news(_reader(context), _FIRST_NEWS_SECONDS)
        ending = await job.process.wait(_SETTLING_SECONDS)
        result = await _news(job, context)
    except asyncio.CancelledError:
        await job.stop()
        raise
    return result.model_copy(update={"outcome": "error"}) if ending and ending.code else result


async def _read(arguments: ReadArguments, context: ToolContext) -> ToolResult:
    if not arguments.id.strip():
        return ToolResult(text=_listing(context))
    job = _find(arguments.id, context)
    await job.wait_for_news(_reader(context), min(arguments.wait, _LONGEST_WAIT))
    return await _news(job, context)


async def _stop(arguments: StopArguments, context: ToolContext) -> ToolResult:
    job = _find(arguments.id, context)
    await job.stop()
    return await _news(job, context)


def _find(given: str, context: ToolContext) -> Job:
    background, name = site_of(context).background, f"p{given.strip().lower().removeprefix('p')}"
    if name in background.jobs:
        return background.jobs[name]
    if background.once_ran(name):
        raise ToolError(f"{name} is gone, with its output: no process outlasts a suspension or a restart of the run.")
    raise ToolError(f"No process has that id.\n{_listing(context)}", "invalid")


def _listing(context: ToolContext) -> str:
    jobs = site_of(context).background.jobs.values()
    return "\n".join(job.line(context.secrets) for job in jobs) or "There are no background processes."


def _reader(context: ToolContext) -> str:
    """Each audit reads from the start, and takes nothing away from the executor."""
    return f"view {context.view.name}" if context.view else "executor"


async def _news(job: Job, context: ToolContext) -> ToolResult:
    heading = f"Process {job.name} {job.state}."
    new = await asyncio.to_thread(job.read, _reader(context), context.secrets)
    shown = await asyncio.to_thread(site_of(context).outputs.show, new, SHOWN)
    text = f"{heading} New output:\n{shown.text.rstrip()}" if new.strip() else f"{heading} No new output."
    return ToolResult(text=text, output_ref=shown.ref)


START_PROCESS = Tool(
    name="start_process",
    description=(
        "Start a bash command that keeps running between calls, such as a server, and get its id and first output. "
        "Do not add & or nohup. Commands, checks and the auditor can reach it on 127.0.0.1. "
        "Install packages with shell, not with this."
    ),
    arguments=StartArguments,
    run=_start,
    roles=("executor",),
    changes_files=True,
)
READ_PROCESS = Tool(
    name="read_process",
    description="Get a background process's state, and its output since you last read it. With no id, list them all.",
    arguments=ReadArguments,
    run=_read,
    roles=("executor", "auditor"),
)
STOP_PROCESS = Tool(
    name="stop_process",
    description="End a background process and its children. The shell's kill cannot reach them.",
    arguments=StopArguments,
    run=_stop,
    roles=("executor",),
    changes_files=True,
)
