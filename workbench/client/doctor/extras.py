"""MCP servers, plugins, skills and web search."""

import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from workbench.client.doctor.findings import Check, Finding
from workbench.client.setup.mcp import McpServers, ServerReport
from workbench.client.setup.research import WebSearch
from workbench.client.setup.skills import skills
from workbench.client.workbench import Workbench
from workbench.core.config import BRAVE_KEY
from workbench.core.policy.addresses import host_of
from workbench.core.text import count
from workbench.extensions.loading import load_plugins

_MCP_SECONDS = 150  # past a server's usual limit for starting, whose failure says more


def checks(workbench: Workbench, project: Path | None) -> list[Check]:
    servers = McpServers(workbench, project=project)
    reports = [report for report in servers.read() if report.status != "replaced"]
    silent = "Try its command in a terminal."
    return [
        *(Check("mcp", each.name, partial(_server, servers, each), _MCP_SECONDS, silent) for each in reports),
        Check("mcp", "MCP", partial(_mcp_files, servers)),
        Check("plugins", "Plugins", partial(_plugins, workbench), if_silent="Turn off the plugin that hangs."),
        Check("tools", "Skills", partial(_skills, workbench, project)),
        Check("tools", "Web search", partial(_search, WebSearch(workbench))),
    ]


def _server(servers: McpServers, known: ServerReport, check: Check) -> Iterator[Finding]:
    if known.status == "untrusted":
        mend = f"If you trust it, say so in Settings or with `workbench mcp trust {shlex.quote(str(known.file))}`."
        yield check.found("warning", f"Not trusted, so not started. It would run: {known.runs}", mend)
    elif known.status == "disabled":
        yield check.found("absent", f"Disabled in {known.file}.")
    else:
        for report in servers.test([known.name]):
            if report.status == "ready":
                looking = sum(tool.read_only for tool in report.tools)
                yield check.found("ok", f"{count(len(report.tools), 'tool')}, {looking} read-only.")
            elif report.status == "failed":
                yield check.found("problem", report.problem, f"Correct or remove its entry in {report.file}.")
            elif report.problem:
                yield check.found("absent", report.problem, "Try it with `workbench doctor --project DIR`.")


def _mcp_files(servers: McpServers, check: Check) -> Iterator[Finding]:
    for problem in (problems := servers.problems()):
        yield check.found("problem", problem, "Correct that file.")
    if not problems and not servers.read():
        yield check.found("absent", "No server is set up.", "Add one in Settings, or with `workbench mcp add`.")


def _plugins(workbench: Workbench, check: Check) -> Iterator[Finding]:
    for plugin in load_plugins(workbench.settings()):
        if plugin.problem:
            mend = f"Install a version that works, or turn it off: `workbench plugins disable {plugin.name}`."
            yield check.found("problem", plugin.problem, mend, name=plugin.name)
        elif plugin.enabled:
            yield check.found("ok", f"On. {plugin.about}".strip(), name=plugin.name)
        else:
            yield check.found("absent", "Off.", name=plugin.name)


def _skills(workbench: Workbench, project: Path | None, check: Check) -> Iterator[Finding]:
    shelf = skills(workbench, project)
    if shelf.skills:
        yield check.found("ok", f"{count(len(shelf.skills), 'skill')} found.")
    elif not shelf.problems:
        yield check.found("absent", "None found.")
    for problem in shelf.problems:
        yield check.found("warning", problem, "Correct its SKILL.md. Until then, it is skipped.")


def _search(search: WebSearch, check: Check) -> Iterator[Finding]:
    """It is not tried, since a search may cost money."""
    now = search.read()
    if now.service == "brave" and not search.has_key():
        yield check.found("problem", "Brave has no key.", f"Set {BRAVE_KEY}, or run `workbench web-search --key`.")
    elif now.service == "searxng" and not host_of(now.url or ""):
        yield check.found("problem", "SearXNG has no usable address.", "Run `workbench web-search searxng URL`.")
    elif now.service == "off":
        yield check.found("absent", "Off.")
    else:
        words = {"brave": "Brave.", "searxng": f"SearXNG at {now.url}."}
        yield check.found("ok", words.get(now.service, "The provider's own, where it has one."))
