"""Where wake events come from. Each source is started, and its code loaded, only once it is needed."""

import asyncio
import logging
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from workbench.core.errors import WorkbenchError
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.launch import spawn
from workbench.store.service_settings import ServiceSettings
from workbench.system.children import Family

if TYPE_CHECKING:
    from workbench.service.watcher import Watcher
    from workbench.service.webhook import Webhook

_LOOK_SECONDS = 0.9
_LONGEST_WAIT = 300.0  # before a plugin's process is started again

log = logging.getLogger(__name__)


class Sources:
    """The end of a run needs nothing here: `Control.index` queues it."""

    def __init__(self, home: Home, settings: ServiceSettings, ring: Callable[[], None]) -> None:
        self._home, self._settings, self._ring, self._control = home, settings, ring, Control(home)
        self._watcher: Watcher | None = None
        self._webhook: Webhook | None = None
        self._plugins: dict[str, _PluginProcess] = {}
        self._plugin_settings = settings.plugins
        self._names: set[str] = set()
        self._version: object = None
        self._newest = 0
        self._has_triggers = False
        self._look_at = 0.0
        self._tending = asyncio.Lock()

    async def tend(self, *, at_once: bool = False) -> bool:
        """Whether any source needs the service to stay."""
        if at_once or time.monotonic() >= self._look_at:
            self._look_at = time.monotonic() + _LOOK_SECONDS
            try:
                async with self._tending:
                    await self._tend_webhook()
                self._read_triggers()
                self._tend_plugins()
            except (WorkbenchError, OSError) as error:
                log.warning("%s", error)
        return self._has_triggers or self._settings.webhook_port is not None

    def status(self) -> dict[str, object]:
        problems = [source.problem for source in (self._webhook, self._watcher, *self._plugins.values()) if source]
        return {
            "port": self._webhook and self._webhook.port,
            "watches": self._watcher.count if self._watcher else 0,
            "problems": [problem for problem in problems if problem],
        }

    def close(self) -> None:
        for source in (self._webhook, *self._plugins.values()):
            if source:
                source.close()

    async def _tend_webhook(self) -> None:
        if not self._webhook and self._settings.webhook_port is not None:
            from workbench.service.webhook import Webhook

            self._webhook = Webhook(self._home, self._ring)
        if self._webhook:
            await self._webhook.listen(self._settings.webhook_port)

    def _read_triggers(self) -> None:
        if not self._home.control.exists():
            return
        stat = self._home.control.stat()
        version = stat.st_mtime_ns, stat.st_size
        if version == self._version:
            return
        self._has_triggers = self._control.has_triggers()
        targets = self._control.read("SELECT DISTINCT target FROM triggers WHERE kind = 'plugin'")
        self._names = {target.split(":")[1] for (target,) in targets}
        if new := self._control.read("SELECT number, run, kind FROM triggers WHERE number > ?", self._newest):
            self._watch({run for _, run, kind in new if kind == "files"})
            self._newest = max(number for number, _, _ in new)
        # A second write within one tick of the file system's clock would leave the same version.
        self._version = version if abs(time.time() - stat.st_mtime) > 2 else None

    def _watch(self, runs: set[str]) -> None:
        if runs and not self._watcher:
            from workbench.service.watcher import Watcher

            loop = asyncio.get_running_loop()
            self._watcher = Watcher(self._home, lambda: loop.call_soon_threadsafe(self._ring))
        if self._watcher:
            self._watcher.add(runs)

    def _tend_plugins(self) -> None:
        changed, self._plugin_settings = self._plugin_settings != self._settings.plugins, self._settings.plugins
        for name in [name for name in self._plugins if changed or name not in self._names]:
            self._plugins.pop(name).close()
        for name in self._names:
            self._plugins.setdefault(name, _PluginProcess(self._home, name)).tend()


class _PluginProcess:
    """Whatever a plugin's source does, it does to this process alone."""

    def __init__(self, home: Home, name: str) -> None:
        self._home, self._name = home, name
        self._process: subprocess.Popen[bytes] | None = None
        self._family: Family | None = None
        self._started_at, self._wait = -_LONGEST_WAIT, 1.0
        self.problem: str | None = None

    def tend(self) -> None:
        age = time.monotonic() - self._started_at
        if self._process and self._process.poll() is None:
            if age > _LONGEST_WAIT:
                self._wait, self.problem = 1.0, None
        elif self._process:
            self.problem = f"The process of the wake source {self._name} died. See {self._home.service_log}."
            self._wait = min(2 * self._wait, _LONGEST_WAIT)
            self.close()
        elif age >= self._wait:
            self._started_at = time.monotonic()
            self._process = spawn(self._home, ["source", self._name], os.environ, self._home.service_log)
            self._family = Family(self._process.pid)

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            if self._family:
                self._family.kill()
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
