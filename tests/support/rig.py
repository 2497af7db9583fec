"""A real workplace in a scratch folder, with a scratch HOME, on each kind of machine."""

import asyncio
import contextlib
import os
import shutil
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from workbench.api.workplace import View
from workbench.core.config import Limits, ModelChoice, Models, RunConfig, SandboxConfig
from workbench.core.messages import ToolCall
from workbench.core.results import CheckResult, ToolResult
from workbench.store.home import Home
from workbench.store.objects import ObjectStore
from workbench.tools.workplace import LocalWorkplace

CONFINED = ("overlays", "old bubblewrap")
VIEWED = (*CONFINED, "no bubblewrap")
MACHINES = (*VIEWED, "sandbox off")
KEY = "sk-dummy-0123456789abcdefghij"

_STAND_INS = {
    "old bubblewrap": 'case "$*" in *--overlay*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac\n'
    f'exec {shutil.which("bwrap")} "$@"',
    "no bubblewrap": 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1',
}


class Rig:
    def __init__(self, root: Path, machine: str = "overlays") -> None:
        self.root, self.machine = root, machine
        self.workspace, self.user, self.home = root / "my project", root / "user", Home(root / "home")
        for folder in (self.workspace, self.user):
            folder.mkdir(exist_ok=True)
        # The sandbox shows a clone under /tmp only if PATH names its Python.
        path = os.pathsep.join([os.environ["PATH"], str(Path(sys.executable).parent)])
        self.environment = {"PATH": path, "HOME": str(self.user), "LANG": "C.UTF-8"}
        self.opened: list[LocalWorkplace] = []

    def search_path(self) -> str:
        """A PATH on which bubblewrap behaves as on this rig's machine."""
        if self.machine in _STAND_INS:
            put(self.root / "machine/bwrap", f"#!/bin/sh\n{_STAND_INS[self.machine]}\n").chmod(0o755)
        return f"{self.root / 'machine'}:{os.environ['PATH']}"

    async def open(self, run: str = "r1", limits: Limits | None = None, **sandbox: Any) -> LocalWorkplace:
        model = ModelChoice(provider="scripted", name="none")
        config = RunConfig(
            goal="Test.",
            workspace=str(self.workspace),
            models=Models(manager=model, executor=model, auditor=model),
            limits=limits or Limits(),
            sandbox=SandboxConfig(enabled=self.machine != "sandbox off", **sandbox),
            environment=self.environment,
        )
        self.home.create()
        self.objects = ObjectStore(self.home.objects)
        self.place = LocalWorkplace(config, self.home, run, self.objects, lambda: [KEY])
        self.opened.append(self.place)
        self.protection = await self.place.prepare()
        return self.place

    async def call(self, tool: str, view: View | None = None, **arguments: Any) -> ToolResult:
        """As the executor, or with a view as the auditor."""
        if not self.opened:
            await self.open()
        call = ToolCall(id="c", name=tool, arguments=arguments)
        return await self.place.run_tool("auditor" if view else "executor", call, view)

    async def shell(self, command: str, view: View | None = None, **more: Any) -> ToolResult:
        return await self.call("shell", view, command=command, **more)

    async def says(self, command: str, view: View | None = None) -> str:
        result = await self.shell(command, view)
        assert result.outcome == "ok", result.text
        return result.text

    async def view(self, name: str = "audit") -> View:
        if not self.opened:
            await self.open()
        return View((await self.place.snapshot()).tree, name)

    async def check(self, command: str) -> CheckResult:
        tree = (await self.view()).tree
        return await self.place.run_check(command, tree)

    async def serve(self) -> str:
        """Starts a background server of the workspace, and returns a command that prints its page.txt."""
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        seen = (await self.call("start_process", command=f"{sys.executable} -m http.server -b 127.0.0.1 {port}")).text
        while "Serving" not in seen:
            assert "is running" in seen, seen
            seen = (await self.call("read_process", id="p1", wait=20)).text
        page = f"http.client.HTTPConnection('127.0.0.1', {port}); c.request('GET', '/page.txt')"
        return f'{sys.executable} -c "import http.client; c = {page}; print(c.getresponse().read().decode())"'

    @property
    def nap(self) -> str:
        """A long command whose processes can be told from any other test's."""
        return f"sleep 600.{self.root.stat().st_ino}"

    def nappers(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error):
                if (process := psutil.Process(pid)).cmdline() == self.nap.split():
                    found.append(process)
        return found

    async def close(self) -> None:
        for place in reversed(self.opened):  # they share a folder, which the latest may still be tidying
            await place.close()


def put(path: Path, text: str = "x\n") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


async def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.02)
