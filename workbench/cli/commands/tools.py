"""MCP servers, skills and research at the command line."""

import os
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.cli.prompts import ask_key
from workbench.client import Workbench
from workbench.client.setup.equipment import WebSearch, page_text, skills
from workbench.client.setup.mcp import McpServers, ServerReport
from workbench.core.config import BRAVE_KEY
from workbench.core.deciding.research import page_line
from workbench.core.errors import BadInput
from workbench.core.messages import Json
from workbench.core.text import one_line, visible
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


def list_skills(arguments: Namespace) -> int:
    shelf = skills(Workbench(), arguments.project)
    if arguments.json:
        shown = ("name", "description", "scope", "folder")
        listed = [{name: str(getattr(skill, name)) for name in shown} for skill in shelf.skills]
        print_json({"skills": listed, "problems": shelf.problems})
        return 0
    lines = [f"{skill.name:<24} {skill.scope:<9}{one_line(skill.description, 200)}" for skill in shelf.skills]
    say("\n".join([*(lines or ["There are no skills."]), *shelf.problems]))
    return 0


def web_search(arguments: Namespace) -> int:
    search = WebSearch(Workbench())
    if arguments.key and not search.set_key(ask_key()):
        raise BadInput(f"This system has no usable keyring. Set {BRAVE_KEY} instead.")
    if arguments.service:
        search.set(arguments.service, arguments.url)
    now = search.read()
    keyless = now.service == "brave" and not search.has_key()
    if arguments.json:
        print_json({**dict(now), "needs_key": keyless})
    else:
        say(" ".join(filter(None, (now.service, now.url, f"(no key: set {BRAVE_KEY})" if keyless else ""))))
    return 0


def pages(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    fetched = run.state().pages
    if arguments.url and arguments.url not in fetched:
        raise BadInput(f"The run has not fetched {arguments.url}. `workbench pages {run.id}` lists its pages.")
    if arguments.url:
        page = fetched[arguments.url]
        text = page_text(run, page)
        print_json({**dict(page), "text": text}) if arguments.json else say(text)
    elif arguments.json:
        print_json([dict(page) for page in fetched.values()])
    else:
        say("\n".join(map(page_line, fetched.values())) or "The run has fetched no page.")
    return 0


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
