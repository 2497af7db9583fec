"""The commands for providers and agent programs."""

from workbench.cli.flags.subcommands import Commands

_PROVIDERS = ("anthropic", "openai", "openai-chat")


def add_models(command: Commands) -> None:
    provider = command.group("provider", "servers, keys and prices")
    provider("list", "providers:list_providers", "show each provider's server, and where its key is", run=False)
    change = provider("set", "providers:set_provider", "save a provider's server or key", run=False)
    test = provider("test", "providers:check_provider", "try a server and key; spends no tokens", run=False)
    for each in (change, test):
        each.add_argument("provider", choices=_PROVIDERS, type=str.lower)
        each.add_argument("--base-url", metavar="URL")
    change.add_argument("--key", action="store_true", help="read a key from standard input, into the OS keyring")
    change.add_argument("--forget-key", action="store_true")
    price = provider("price", "providers:price", "show or save a model's price", run=False)
    price.add_argument("model", metavar="PROVIDER:NAME")
    price.add_argument("price", metavar="IN,OUT,CACHED", nargs="?", help="USD per million tokens")
    agents = command("agents", "agents:agents", "list the agent programs, and what each can do", run=False)
    agents.add_argument("--probe", action="store_true", help="run each installed one, with no model call")
