"""A run's sandbox, views and processes, from prepare to close."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from workbench.api.workplace import View, WorkplaceError
from workbench.core.config import RunConfig
from workbench.core.results import CheckResult
from workbench.store.home import Home
from workbench.store.objects import ObjectStore
from workbench.workspace import faults
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.running import checks, orphans
from workbench.workspace.running.background import Background, Job
from workbench.workspace.running.commands import Commands, Finished, Secrets
from workbench.workspace.running.output import Outputs
from workbench.workspace.sandboxing.layout import Layout
from workbench.workspace.sandboxing.sandbox import probe
from workbench.workspace.sandboxing.views import Views
from workbench.workspace.sandboxing.world import World
from workbench.workspace.snapshotting.snapshots import Snapshotter

Result = TypeVar("Result")


class Site:
    def __init__(
        self, config: RunConfig, home: Home, run_id: str, objects: ObjectStore, snapshots: Snapshotter, secrets: Secrets
    ) -> None:
        """Blocks. Ends what an earlier worker left running."""
        self._config = config
        self._scratch = home.scratch(run_id).resolve()
        orphans.end_marked(orphans.run_mark(self._scratch))
        self._scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._discard()
        sandbox = probe(config.sandbox, self._scratch, untrusted=[config.workspace])
        self.protection = sandbox.protection(config.sandbox)
        cause = sandbox.problem or "turn the sandbox on"
        if not config.sandbox.network and sandbox.level != "sandbox":
            raise WorkplaceError(f"This run has the network off, which only the sandbox can do: {cause}.")
        if config.sandbox.workdir and sandbox.level != "sandbox":
            raise WorkplaceError(f"This run works in {config.workdir}, which only the sandbox can show: {cause}.")
        self.layout = Layout(config, home.root.resolve(), self._scratch, sandbox)
        self.commands = Commands(sandbox, self._scratch, config.sandbox.network, secrets)
        self.background = Background(self.commands, self._scratch / "processes")
        self.outputs = Outputs(objects, self._scratch / "outputs")
        self.views_in_use = asyncio.Lock()
        self.views = Views(self.layout, objects, snapshots, self._scratch / "views")
        # One thread, so that work whose caller was cancelled still ends before the next begins.
        self._thread = ThreadPoolExecutor(1, "views")

    async def connect(self) -> None:
        if not self._config.sandbox.network and not await self.commands.share_loopback(await self.world(None)):
            detail = f"{self.protection.detail[:-1]}; here, one command cannot reach a server that another started."
            self.protection = self.protection.model_copy(update={"detail": detail})

    async def world(self, view: View | None) -> World:
        """With a view, hold `views_in_use` for as long as the world is used."""
        return await self.in_order(lambda: self.views.named(view) if view else self.layout.executor())

    async def run(self, command: str, seconds: float, view: View | None, *, outside: bool) -> Finished:
        if outside:
            return await self.commands.run(lambda: self.in_order(self.layout.outside), command, seconds, confined=False)
        return await self.commands.run(lambda: self.world(view), command, seconds)

    async def start(self, command: str, *, outside: bool) -> Job:
        def ready() -> tuple[str, World]:
            name = self.background.reserve().name
            folder = self._scratch / "views" / name
            folder.mkdir(parents=True)
            return name, self.layout.outside() if outside else self.layout.executor(own_caches=folder)

        name, world = await self.in_order(ready)
        return self.background.start(name, command, world, confined=not outside)

    async def check(self, command: str, tree: str) -> CheckResult:
        if problem := checks.refusal(command):
            return CheckResult(outcome="error", output=problem)
        async with self.views_in_use:
            finished = await self.commands.run(
                lambda: self.in_order(lambda: self.views.for_check(tree)), command, self._config.limits.check_seconds
            )
            if finished.code == 0:
                self._thread.submit(self.views.discard_check)  # nothing waits for this but the next view
            else:
                try:
                    await self.in_order(lambda: faults.require_space(self._scratch))
                finally:
                    await self.in_order(self.views.discard_check)
        return await asyncio.to_thread(checks.judge, command, finished, self.commands, self.outputs)

    async def close(self) -> None:
        try:
            await asyncio.gather(*(job.stop() for job in self.background.running()), self.commands.close())
            await self.in_order(self._discard)
        finally:
            self._thread.shutdown(wait=False)

    def _discard(self) -> None:
        remove_tree(self._scratch / "views")
        remove_tree(self._scratch / "settings")
        remove_tree(self._scratch / "agents")

    async def in_order(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
