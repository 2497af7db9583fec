"""Where servers are named: the user's file, a workspace's `.mcp.json`, and the files given to a run."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from workbench.api.tools import McpServer
from workbench.core.config import McpFile
from workbench.core.errors import BadInput
from workbench.core.messages import Json
from workbench.store.home import Home
from workbench.store.input_files import MB, read_text, typed_path
from workbench.store.private_files import write_private
from workbench.store.settings import settings_or_defaults
from workbench.tools.mcp.definitions import document, parse_server

PROJECT_FILE = ".mcp.json"
Scope = Literal["user", "project", "run"]


@dataclass(frozen=True)
class Source:
    scope: Scope
    path: Path
    digest: str = ""  # of its servers as they are now
    trusted: bool = False
    servers: tuple[McpServer, ...] = field(default=(), repr=False)
    problems: tuple[str, ...] = ()

    @property
    def distrust(self) -> str:
        why = "has changed since the run began" if self.scope == "run" else "is not trusted as it now is"
        return f"{self.path} {why}, so its MCP servers are not started. Read it, then see `workbench mcp trust`."


def sources(home: Home, project: str | Path | None, files: Sequence[McpFile] = ()) -> list[Source]:
    """Of two servers with one name, the later counts."""
    trusted, given = settings_or_defaults(home).trusted_mcp, {file.path: file.digest for file in files}
    places: list[tuple[Scope, Path]] = [("user", home.mcp_servers)]
    if project and str(Path(project, PROJECT_FILE)) not in given:
        places.append(("project", Path(project, PROJECT_FILE)))
    places += [("run", Path(path)) for path in given]
    return [
        read_source(scope, path, (trusted.get(str(path)), given.get(str(path))))
        for scope, path in places
        if scope == "run" or os.path.lexists(path)
    ]


def in_force(found: Sequence[Source]) -> list[tuple[Source, McpServer]]:
    named = {server.name: (source, server) for source in found if source.trusted for server in source.servers}
    return [entry for entry in named.values() if not entry[1].disabled]


def read_source(scope: Scope, path: Path, digests: Sequence[str | None] = ()) -> Source:
    try:
        entries = read_document(path)["mcpServers"]
    except BadInput as problem:
        return Source(scope, path, problems=(str(problem),))
    digest, servers, problems = hashlib.sha256(json.dumps(entries, sort_keys=True).encode()).hexdigest(), [], []
    for name, entry in entries.items():
        try:
            servers.append(parse_server(name, entry))
        except BadInput as problem:
            problems.append(f"{path}: {problem}")
    return Source(scope, path, digest, scope == "user" or digest in digests, tuple(servers), tuple(problems))


def pinned(given: str | Path) -> McpFile:
    """A run keeps where the file is and what it was like, and nothing that is in it."""
    source = read_source("run", absolute(given))
    if source.problems:
        raise BadInput(" ".join(source.problems))
    return McpFile(path=str(source.path), digest=source.digest)


def absolute(given: str | Path) -> Path:
    path = Path(os.path.abspath(typed_path(given)))
    return Path(os.path.realpath(path.parent), path.name)


def read_document(path: Path) -> Json:
    return document(read_text(path, MB), str(path))


def write_document(path: Path, content: Json) -> None:
    """For the user alone to read, since it may hold secrets."""
    try:
        write_private(path.resolve(), f"{json.dumps(content, indent=2)}\n".encode())
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
