"""A run's workplace on this machine."""

import asyncio
import contextlib
import hashlib
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from workbench.api.tools import Toolbox
from workbench.api.workplace import Equipment, Merge, View
from workbench.core.calling.role_tools import ROLE_TOOLS
from workbench.core.config import RunConfig
from workbench.core.messages import Role, ToolCall, ToolSpec
from workbench.core.results import CheckResult, FileChange, Protection, Snapshot, ToolResult
from workbench.core.text import one_line, redact
from workbench.store.home import Home
from workbench.store.objects import ObjectStore
from workbench.tools.access import WorldFiles
from workbench.tools.background import READ_PROCESS, START_PROCESS, STOP_PROCESS
from workbench.tools.base import Tool, ToolContext
from workbench.tools.files import FILE_TOOLS
from workbench.tools.outfit import Outfit
from workbench.tools.rack import Rack, shown
from workbench.tools.search import SEARCH
from workbench.tools.shell import READ_OUTPUT, SHELL
from workbench.workspace import faults
from workbench.workspace.changes import diffs, rollback
from workbench.workspace.site import Site
from workbench.workspace.snapshotting import outline, trees
from workbench.workspace.snapshotting.snapshots import Snapshotter

Result = TypeVar("Result")

TOOLS: tuple[Tool[Any], ...] = (SHELL, *FILE_TOOLS, SEARCH, READ_OUTPUT, START_PROCESS, READ_PROCESS, STOP_PROCESS)


class LocalWorkplace:
    """Implements `api.workplace.Workplace`. After `close`, it may be prepared and used again."""

    def __init__(
        self,
        config: RunConfig,
        home: Home,
        run_id: str,
        objects: ObjectStore,
        secrets: Callable[[], Sequence[str]] = tuple,
        toolboxes: Sequence[Toolbox] = (),
        outfit: Outfit | None = None,
    ) -> None:
        self._rack = Rack(outfit, toolboxes, {tool.name for tool in TOOLS}.union(*ROLE_TOOLS.values()), secrets)
        self._config, self._home, self._run_id, self._objects, self._secrets = config, home, run_id, objects, secrets
        self._workspace = Path(config.workspace)
        self._snapshots = Snapshotter(objects, self._workspace, config.rebuildable, home.stat_cache(run_id))
        self._listings = outline.listings(objects)
        self._site: Site | None = None
        self._opening = asyncio.Lock()
        self._scanned = False
        self._outside = uuid.uuid4().hex  # changes whenever something outside the workspace may have
        self._was_let_out = False
        self._links: dict[str, dict[str, str]] = {}  # of the last tree asked for

    def set_quota(self, quota_bytes: int) -> None:
        self._snapshots.quota_bytes = quota_bytes

    async def prepare(self) -> Protection:
        return (await self._ready()).protection

    async def equip(self, role: Role) -> Equipment:
        return Equipment() if role == "manager" else await self._rack.gather(role)

    def tools(self, role: Role) -> Sequence[ToolSpec]:
        return [*(tool.spec for tool in TOOLS if role in tool.roles), *self._rack.specs(role)]

    async def run_tool(self, role: Role, call: ToolCall, view: View | None, *, outside: bool = False) -> ToolResult:
        offered = {tool.name: tool for tool in TOOLS if role in tool.roles}
        tool = offered.get(call.name)
        if tool is None and role != "manager" and (spec := await self._rack.find(role, call.name)):
            return await self._run_foreign(role, call, spec)
        if tool is None and call.name.startswith("mcp__"):  # its server has gone since the turn opened
            return ToolResult(outcome="error", text=" ".join(["That tool is not available.", *self._rack.problems]))
        if tool is None:
            text = f"You have no tool named {one_line(call.name)!r}. Tools for the workspace: {', '.join(offered)}."
            return ToolResult(outcome="invalid", text=text)
        if call.broken is not None:
            text = f"Nothing ran, because the arguments are not a JSON object. Call it as {tool.usage}."
            return ToolResult(outcome="invalid", text=text)
        site = await self._ready()
        if view is None and role != "executor":  # whatever the caller forgot, only the executor gets the real folder
            view = View((await self.snapshot()).tree, "")
        outside = outside and view is None and tool in (SHELL, START_PROCESS)
        self._was_let_out |= outside
        if view is None and tool.changes_files:
            self._outside = uuid.uuid4().hex
            await self._blocking(lambda: faults.require_space(self._workspace))
        with faults.explained(self._workspace):
            if view:
                await self._know_live_folders()
            async with site.views_in_use if view else contextlib.nullcontext():
                secrets = tuple(self._secrets())
                files = WorldFiles(await site.world(view), site.layout.empty_folder)
                context = ToolContext(self._objects, self._config, files, secrets, site, view, outside)
                result = await tool.call(call.arguments, context)
            if result.images or result.output_ref:
                await asyncio.to_thread(self._objects.flush)
        return result.model_copy(update={"text": redact(result.text, secrets)})

    async def preview(self, call: ToolCall) -> str:
        tool = next((tool for tool in TOOLS if tool.name == call.name and tool.diff), None)
        if tool is None:
            return ""
        if call.broken is not None:
            return "This call would fail, because its arguments are not a JSON object."
        context = ToolContext(self._objects, self._config, await self._executors_files(), tuple(self._secrets()))
        return redact(await self._blocking(lambda: tool.preview(call.arguments, context)), context.secrets)

    async def locate(self, path: str) -> str | None:
        files = await self._executors_files()
        return await self._blocking(lambda: files.locate(path))

    async def run_check(self, command: str, tree: str) -> CheckResult:
        site = await self._ready()
        await self._know_live_folders()
        with faults.explained(self._workspace):
            return await site.check(command, tree)

    async def snapshot(self, *, quick: bool = False) -> Snapshot:
        snapshot = await self._blocking(lambda: self._snapshots.take(quick=quick))
        self._scanned = True
        return snapshot

    async def roll_back(self, steps: Sequence[tuple[str, str]], *, git: bool) -> Merge:
        await self._ready()  # so that no orphan writes meanwhile
        parts = (self._objects, self._snapshots, self._workspace, steps)
        work = asyncio.create_task(self._blocking(lambda: rollback.roll_back(*parts, git=git)))
        try:
            return await asyncio.shield(work)
        finally:
            await asyncio.wait([work])  # its thread cannot be stopped, and must not write behind the caller's back

    async def surroundings(self) -> str:
        await self._know_live_folders()
        parts = [await self._blocking(self._snapshots.surroundings), *self.background()]
        if not self._config.sandbox.enabled or self._config.sandbox.writable or self._was_let_out:
            parts.append(self._outside)
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]

    async def changes(self, before: str, after: str) -> Sequence[FileChange]:
        return await self._blocking(lambda: diffs.changes(self._objects, before, after))

    async def diff(self, before: str, after: str, limit: int) -> str:
        return redact(await self._blocking(lambda: diffs.diff(self._objects, before, after, limit)), self._secrets())

    async def outline(self, tree: str, limit: int) -> str:
        return await self._blocking(lambda: outline.outline(self._listings, tree, limit))

    async def read_text(self, tree: str, path: str) -> str | None:
        text = await self._blocking(lambda: trees.read_text(self._objects, tree, path))
        return text and redact(text, self._secrets())

    async def links(self, tree: str) -> Mapping[str, str]:
        if tree not in self._links:
            self._links = {tree: await self._blocking(lambda: trees.links(self._objects, tree, self._config.workdir))}
        return self._links[tree]

    def background(self) -> Sequence[str]:
        return [job.line(self._secrets()) for job in self._site.background.running()] if self._site else []

    async def close(self) -> None:
        await self._rack.close()
        await asyncio.to_thread(self._snapshots.close)
        async with self._opening:
            site, self._site = self._site, None
            if site:
                with faults.explained(self._workspace):
                    await site.close()

    async def _run_foreign(self, role: Role, call: ToolCall, spec: ToolSpec) -> ToolResult:
        if call.broken is not None:
            return ToolResult(outcome="invalid", text="Nothing ran, because the arguments are not a JSON object.")
        site = await self._ready()
        if spec.changes_files:  # no sandbox holds it, so what the checks depend on may change anywhere
            self._outside, self._was_let_out = uuid.uuid4().hex, True
        output = await self._rack.call(role, call.name, call.arguments, self._config.limits.command_seconds)
        return await self._blocking(lambda: shown(output, self._objects, site.outputs, self._secrets()))

    async def _ready(self) -> Site:
        async with self._opening:
            if self._site is None:
                parts = (self._config, self._home, self._run_id, self._objects, self._snapshots, self._secrets)
                self._site = await self._blocking(lambda: Site(*parts))
                with faults.explained(self._workspace):
                    await self._site.connect()
            site = self._site
        await self._blocking(lambda: faults.require_workspace(self._workspace))
        await self._blocking(lambda: faults.require_space(self._home.root))
        return site

    async def _executors_files(self) -> WorldFiles:
        site = await self._ready()
        with faults.explained(self._workspace):
            return WorldFiles(await site.world(None), site.layout.empty_folder)

    async def _know_live_folders(self) -> None:
        """A scan finds them, and a restarted worker may not have made one yet."""
        if not self._scanned:
            await self.snapshot()

    async def _blocking(self, work: Callable[[], Result]) -> Result:
        with faults.explained(self._workspace):
            return await asyncio.to_thread(work)
