"""MCP servers: which there are, whether they work, and which files are trusted to name them."""

import asyncio
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from workbench.api.tools import McpServer, Offer
from workbench.client.run import Run
from workbench.client.starting.spec import workspace_folder
from workbench.client.workbench import Workbench
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.messages import Json
from workbench.core.text import redact
from workbench.store import keys
from workbench.store.settings import change_setting
from workbench.tools.mcp import sources
from workbench.tools.mcp.definitions import parse_server, shown, variables
from workbench.tools.mcp.servers import Ground, Servers
from workbench.tools.mcp.sources import Scope, Source
from workbench.workspace.environment import recordable

Status = Literal[
    "untested",  # a run would start it
    "ready",
    "failed",
    "untrusted",
    "disabled",
    "replaced",  # by one of the same name from a later file
]


@dataclass(frozen=True)
class ServerReport:
    name: str
    scope: Scope
    file: Path
    digest: str  # of that file's servers; give it to `trust`, so that only what was shown is trusted
    runs: str  # its command line or address, with secrets hidden
    roles: tuple[str, ...]
    status: Status
    problem: str = ""
    tools: tuple[Offer, ...] = ()  # once it is ready


class McpServers:
    """The user's; with a project, also those of its `.mcp.json`; with a run, also those of its files.

    A run takes a change up when its next turn opens.
    """

    def __init__(self, workbench: Workbench, *, run: Run | None = None, project: str | Path | None = None) -> None:
        self._workbench, self._home = workbench, workbench.home
        self._config = run.state().config if run else None
        folder = self._config.project if self._config else project and workspace_folder(project, workbench.home)
        self._project = str(folder) if folder else None

    def read(self) -> list[ServerReport]:
        """Starts nothing."""
        return [report for report, _, _ in _entries(self._sources())]

    def problems(self) -> list[str]:
        """Files and entries that cannot be read."""
        return [problem for source in self._sources() for problem in source.problems]

    def test(self, names: Sequence[str] = ()) -> list[ServerReport]:
        """Starts each server that a run would start, lists its tools and ends it. Blocks, so give it a thread."""
        entries = [entry for entry in _entries(self._sources()) if not names or entry[0].name in names]
        if unknown := set(names) - {report.name for report, _, _ in entries}:
            raise BadInput(f"There is no MCP server {min(unknown)!r}.")
        environ = self._workbench.link.environ
        workspace = self._config.workspace if self._config else self._project

        def lookup(name: str) -> str | None:
            return environ[name] if name in environ else keys.saved_variable(name)

        self._home.create()
        ground = Ground(self._home, workspace, recordable(environ), lookup, f"{uuid.uuid4().hex}/")
        servers = Servers(ground, self._sources)

        async def each() -> list[ServerReport]:
            return await asyncio.gather(*(_tested(servers, workspace, *entry) for entry in entries))

        return asyncio.run(each())

    def add(self, name: str, entry: Json) -> None:
        """To the user's own file. `entry` is what `.mcp.json` would hold under the name."""
        parse_server(name, entry)
        content = self._own_file()
        if name in content["mcpServers"]:
            raise BadInput(f"You already have an MCP server {name!r}. Remove it first.")
        content["mcpServers"][name] = entry
        sources.write_document(self._home.mcp_servers, content)

    def remove(self, name: str) -> None:
        content = self._own_file()
        if name not in content["mcpServers"]:
            raise BadInput(f"You have no MCP server {name!r} of your own. For a workspace's, edit its .mcp.json.")
        del content["mcpServers"][name]
        sources.write_document(self._home.mcp_servers, content)

    def trust(
        self, file: str | Path | None = None, *, digest: str | None = None, trusted: bool = True
    ) -> list[ServerReport]:
        """The project's `.mcp.json`, or a run's file that has changed, as it is now. A later edit is not trusted."""
        self._workbench.link.refuse_agents()
        if not file and not self._project:
            raise BadInput("Name the project or the file to trust.")
        source = sources.read_source(
            "project", sources.absolute(file or Path(self._project or "", sources.PROJECT_FILE))
        )
        if trusted and not source.digest:
            raise BadInput(" ".join(source.problems))
        if trusted and digest not in (None, source.digest):
            raise BadInput(f"{source.path} has changed since you looked. Look at it again.")
        change_setting(self._home, ("trusted_mcp", str(source.path)), source.digest if trusted else None)
        return [report for report, _, _ in _entries([replace(source, trusted=trusted)])]

    def _own_file(self) -> Json:
        self._workbench.link.refuse_agents()
        self._home.create()
        return sources.read_document(self._home.mcp_servers) if self._home.mcp_servers.exists() else {"mcpServers": {}}

    def _sources(self) -> list[Source]:
        self._workbench.settings()  # a broken file must not pass for one that trusts nothing
        return sources.sources(self._home, self._project, self._config.mcp_files if self._config else ())


def _entries(found: Sequence[Source]) -> list[tuple[ServerReport, Source, McpServer]]:
    active, entries = sources.in_force(found), []
    for source in found:
        for server in source.servers:
            idle: Status = "untrusted" if not source.trusted else "disabled" if server.disabled else "replaced"
            status: Status = "untested" if (source, server) in active else idle
            parts = (server.name, source.scope, source.path, source.digest, shown(server), server.roles, status)
            entries.append((ServerReport(*parts), source, server))
    return entries


async def _tested(
    servers: Servers, workspace: str | None, report: ServerReport, source: Source, server: McpServer
) -> ServerReport:
    if report.status != "untested":
        return report
    if "workspaceFolder" in variables(server) and not workspace:
        return replace(report, problem="Not tried: it works on a project's folder, and none is named.")
    box = None
    try:
        box = servers.connect(servers.prepared(source, server).model_copy(update={"roles": ("executor",)}))
        offers = await box.tools("executor")
    except WorkbenchError as problem:
        why = redact(str(problem), servers.secrets())
        return replace(report, status="failed", problem=f"It {why[3:]}" if why.startswith("it ") else why)
    finally:
        if box:
            await box.close()
    tools = tuple(replace(offer, description=redact(offer.description, servers.secrets())) for offer in offers)
    return replace(report, status="ready", tools=tools)
