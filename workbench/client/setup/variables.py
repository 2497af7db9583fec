"""Secret variables for MCP servers and search. Like keys, they reach a worker in memory, and no run records them."""

from workbench.client.processes.link import Link
from workbench.core.config import BRAVE_KEY, RunConfig
from workbench.core.errors import BadInput
from workbench.store import keys
from workbench.tools.mcp.definitions import expanded, secret_variables, secrets_in, variables
from workbench.tools.mcp.sources import in_force, sources


def secrets_of_servers(link: Link, config: RunConfig) -> tuple[set[str], set[str]]:
    """The names of their secret variables, and all the values to hide."""
    names, values = set[str](), set[str]()
    for _, server in in_force(sources(link.home, config.project, config.mcp_files)):
        names |= secret_variables(server, link.environ.get)
        values |= secrets_in(server)
    return names, values | {link.environ[name] for name in names}


def without_secrets_of_servers(link: Link, config: RunConfig) -> tuple[RunConfig, list[str]]:
    """For a new run: its configuration, and the values to keep out of its log."""

    def lookup(name: str) -> str | None:
        known = config.workspace if name == "workspaceFolder" else link.environ.get(name)
        return keys.saved_variable(name) if known is None else known

    for source, server in in_force(sources(link.home, config.project, config.mcp_files)):
        try:
            if source.scope == "run":
                expanded(server, lookup)
        except BadInput as problem:
            raise BadInput(f"The MCP server {server.name!r} cannot start: {problem}") from None
    names, values = secrets_of_servers(link, config)
    environment = {name: value for name, value in config.environment.items() if name not in names}
    return config.model_copy(update={"environment": environment}), list(values)


def offer_variables(link: Link, config: RunConfig) -> None:
    """Adds to the link's keys those that the run needs and has not recorded."""
    servers = in_force(sources(link.home, config.project, config.mcp_files))
    names = {name for _, server in servers for name in variables(server)}
    if config.search and config.search.service == "brave":
        names.add(BRAVE_KEY)
    for name in names - set(config.environment):
        if name in link.environ:
            link.keys[keys.variable_account(name)] = link.environ[name]
