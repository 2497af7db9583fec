"""The servers of a run, as its files name them now."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.api.tools import McpServer, Toolbox
from workbench.core.errors import BadInput
from workbench.core.policy.network import is_loopback
from workbench.store.home import Home
from workbench.tools.mcp.definitions import Lookup, expanded, secret_variables, secrets_in
from workbench.tools.mcp.sources import Source, in_force
from workbench.tools.mcp.toolbox import ServerToolbox


@dataclass(frozen=True)
class Ground:
    """What servers start on."""

    home: Home
    workspace: str | None
    environment: Mapping[str, str]  # every server gets it, so it holds no secret
    lookup: Lookup  # for `${NAME}`; may block
    mark: str
    secrets: Callable[[], Sequence[str]] = tuple
    network: bool = True
    moved: Callable[[str], str] = str  # turns paths in the folder that a fork or a copy came from into its own


class Servers:
    def __init__(self, ground: Ground, sources: Callable[[], Sequence[Source]]) -> None:
        self._ground, self._sources = ground, sources
        self._boxes: dict[str, ServerToolbox] = {}
        self._lent: list[ServerToolbox] = []
        self.hidden: frozenset[str] = frozenset()

    def secrets(self) -> list[str]:
        """Longest first, since one may hold another."""
        return sorted({*self.hidden, *self._ground.secrets()}, key=len, reverse=True)

    def read(self) -> tuple[list[McpServer], list[str]]:
        """Those that may start, and why others may not. It learns their secrets, and blocks."""
        found, ready = self._sources(), []
        problems = [problem for source in found for problem in source.problems]
        problems += [source.distrust for source in found if source.servers and not source.trusted]
        for source, server in in_force(found):
            try:
                ready.append(self.prepared(source, server))
            except BadInput as problem:
                problems.append(f"The MCP server {server.name!r} is not available: {problem}")
        return ready, problems

    def prepared(self, source: Source, server: McpServer) -> McpServer:
        ground = self._ground

        def lookup(name: str) -> str | None:
            return ground.workspace if name == "workspaceFolder" else ground.lookup(name)

        self.hidden |= secrets_in(server) | {lookup(name) or "" for name in secret_variables(server, lookup)}
        server = expanded(server, lookup)
        self.hidden |= secrets_in(server)
        if server.url and not ground.network and not is_loopback(server.url):
            raise BadInput("this run has the network off.")
        # Programs load code from the folder that they start in, so only a workspace's own servers start there.
        folder = {"user": ground.home.root / "mcp", "project": Path(ground.workspace or ""), "run": source.path.parent}
        if source.scope == "user":
            with contextlib.suppress(OSError):  # the start says so
                folder["user"].mkdir(mode=0o700, exist_ok=True)
        start = Path(ground.moved(str(folder[source.scope])))
        places = {
            "cwd": ground.moved(str(start / os.path.expanduser(server.cwd))),
            "args": tuple(ground.moved(_at_home(word)) for word in server.args),
            "env": {name: ground.moved(value) for name, value in server.env.items()},
        }
        server = server.model_copy(update=places)
        is_inside = ground.workspace and start.is_relative_to(ground.workspace)
        return server if is_inside else self._clear_of_the_workspace(server)

    def lend(self, server: McpServer) -> Toolbox:
        """To a plugin. It is ended with the others, even if the plugin forgets."""
        self.hidden |= secrets_in(server)
        self._lent.append(
            self.connect(self._clear_of_the_workspace(server).model_copy(update={"cwd": server.cwd or "/"}))
        )
        return self._lent[-1]

    def connect(self, server: McpServer) -> ServerToolbox:
        return ServerToolbox(server, self._ground.environment, self._ground.mark, self.secrets)

    async def toolboxes(self) -> tuple[Sequence[Toolbox], Sequence[str]]:
        """A server that was changed, removed or distrusted meanwhile is ended."""
        ready, problems = await asyncio.to_thread(self.read)
        for name, box in list(self._boxes.items()):
            if box.server not in ready:
                await self._boxes.pop(name).close()
        for server in ready:
            if server.name not in self._boxes:
                self._boxes[server.name] = self.connect(server)
        return [self._boxes[server.name] for server in ready], problems

    async def close(self) -> None:
        await asyncio.gather(*(box.close() for box in (*self._boxes.values(), *self._lent)))

    def _clear_of_the_workspace(self, server: McpServer) -> McpServer:
        """A PATH often starts with the project's .venv/bin, where an agent could put a program of the same name."""
        workspace, folders = self._ground.workspace, self._ground.environment.get("PATH", os.defpath).split(os.pathsep)
        kept = (each for each in folders if not (workspace and Path(each).resolve().is_relative_to(workspace)))
        return server.model_copy(update={"env": {"PATH": os.pathsep.join(filter(os.path.isabs, kept)), **server.env}})


def _at_home(word: str) -> str:
    """No shell stands between to expand `~`. A path that is not here may be meant for ssh or a container."""
    return path if word.partition("/")[0] == "~" and os.path.exists(path := os.path.expanduser(word)) else word
