"""The commands for MCP servers, skills, research and plugins."""

from workbench.cli.flags.repeatable import add_repeatable
from workbench.cli.flags.subcommands import Commands


def add_tools(command: Commands) -> None:
    mcp = command.group("mcp", "MCP servers")
    listing = mcp("list", "mcp:list_servers", "start each server, and show its status and tools", run=False)
    listing.add_argument("--no-start", action="store_true", help="only read the files")
    whose = listing.add_mutually_exclusive_group()
    whose.add_argument("--project", metavar="DIR", help="also those of this folder's .mcp.json")
    whose.add_argument("--run", metavar="RUN", help="those of this run")

    add = mcp("add", "mcp:add_server", "add a server for all your runs", run=False)
    add.usage = (
        "workbench mcp add [options] NAME URL\n       workbench mcp add [options] NAME -- COMMAND [ARGUMENT ...]"
    )
    add.add_argument("name", metavar="NAME")
    add.add_argument("target", metavar="URL|COMMAND", nargs="+")
    repeatable = {
        "--env": ("NAME=VALUE", "for the command; write a secret as '${VARIABLE}'"),
        "--header": ("'NAME: VALUE'", "for the URL"),
        "--read-only": ("GLOB", "tools that only look, though the server does not say so"),
    }
    add_repeatable(add, repeatable)
    add.add_argument("--role", choices=("executor", "auditor"), type=str.lower, help="for this role alone")
    mcp("remove", "mcp:remove_server", "remove one of your servers", run=False).add_argument("name", metavar="NAME")
    trust = mcp("trust", "mcp:trust_servers", "let the servers of a .mcp.json start, as it is now", run=False)
    trust.add_argument("place", metavar="DIR|FILE", nargs="?", default=".", help="by default this folder")
    trust.add_argument("--revoke", action="store_true")

    skills = command("skills", "skills:list_skills", "list the skills that an executor gets", run=False)
    skills.add_argument("--project", metavar="DIR", help="also this folder's")
    search = command("web-search", "research:web_search", "show or set what new runs search the web with", run=False)
    search.add_argument("service", nargs="?", choices=("auto", "provider", "searxng", "brave", "off"), type=str.lower)
    search.add_argument("url", metavar="URL", nargs="?", help="SearXNG's address")
    search.add_argument("--key", action="store_true", help="read Brave's key from standard input, into the OS keyring")
    pages = command("pages", "research:pages", "list the web pages that a run fetched, or print one")
    pages.add_argument("url", metavar="URL", nargs="?")
    plugins = command("plugins", "plugins:plugins", "list the plugins, or turn one on or off", run=False)
    plugins.add_argument("verb", nargs="?", choices=("list", "enable", "disable"), type=str.lower, default="list")
    plugins.add_argument("name", metavar="NAME", nargs="?")
