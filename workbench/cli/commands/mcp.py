"""MCP servers at the command line."""

import os
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.setup.mcp import McpServers, ServerReport
from workbench.core.errors import BadInput
from workbench.core.messages import Json
from workbench.core.text import visible
from workbench.store.input_files import typed_path


def list_servers(arguments: Namespace) -> int:
    workbench = Workbench()
    servers = McpServers(workbench, run=arguments.run and workbench.run(arguments.run), project=arguments.project)
    return _print(servers.read() if arguments.no_start else servers.test(), servers.problems(), arguments)


def add_server(arguments: Namespace) -> int:
    first, *rest = arguments.target
    entry: Json = {"env": _pairs(arguments.env, "=", "--env"), "headers": _pairs(arguments.header, ":", "--header")}
    if first.lower().startswith(("http://", "https://")):
        if rest or arguments.env:
            raise BadInput("A server at a URL takes --header, and no arguments or --env.")
        entry = {"type": "http", "url": first, **entry}
    elif arguments.header:
        raise BadInput("--header is for a server at a URL.")
    else:
        # The server will start in another folder.
        program, *words = (os.path.abspath(w) if w.startswith(("./", "../")) else w for w in arguments.target)
        entry = {"command": program, "args": words, **entry}
    entry |= {"readOnly": arguments.read_only, "roles": arguments.role and [arguments.role]}
    servers = McpServers(Workbench())
    servers.add(arguments.name, {key: value for key, value in entry.items() if value})
    return _print(servers.read(), servers.problems(), arguments)


def remove_server(arguments: Namespace) -> int:
    servers = McpServers(Workbench())
    servers.remove(arguments.name)
    return _print(servers.read(), servers.problems(), arguments)


def trust_servers(arguments: Namespace) -> int:
    is_folder = os.path.isdir(typed_path(arguments.place))
    servers = McpServers(Workbench(), project=arguments.place if is_folder else None)
    reports = servers.trust(None if is_folder else arguments.place, trusted=not arguments.revoke)
    return _print(reports, servers.problems(), arguments)


def _pairs(given: list[str], sign: str, flag: str) -> dict[str, str]:
    parts = [text.partition(sign) for text in given]
    if not all(name.strip() and found for name, found, _ in parts):
        raise BadInput(f"{flag} takes NAME{sign}VALUE.")
    return {name.strip(): value.strip() for name, _, value in parts}


def _print(reports: list[ServerReport], problems: list[str], arguments: Namespace) -> int:
    if arguments.json:
        print_json({"servers": [asdict(each) | {"file": str(each.file)} for each in reports], "problems": problems})
        return 0
    lines = []
    for report in reports:
        lines.append(visible(f"{report.name:<16} {report.scope:<9}{report.status:<11}{report.runs}"))
        lines += [f"  {report.problem}"] if report.problem else []
        lines += [f"  {tool.name}{' (read-only)' if tool.read_only else ''}" for tool in report.tools]
    say("\n".join([*(lines or ["There are no MCP servers."]), *problems]))
    return 0
