"""The commands for the background service."""

from workbench.cli.flags.subcommands import Commands


def add_service(command: Commands) -> None:
    service = command.group("service", "the background service")
    service("stop", "service:stop", "suspend all work, and end every background process", run=False)
    start = service("start", "service:start", "start it, so that sleepers wake", run=False)
    start.add_argument("--stay", action="store_true", help="return only when it ends, for a session manager")
    service("status", "service:status", "show whether it runs, and what it waits for", run=False)
    login = service("login", "service:login", "start it when you log in", run=False)
    login.add_argument("verb", nargs="?", choices=("on", "off"), type=str.lower)
    webhook = service("webhook", "service:webhook", "let programs on this machine wake runs over HTTP", run=False)
    webhook.add_argument("verb", nargs="?", choices=("on", "off", "token", "rotate"), type=str.lower)
    webhook.add_argument("--port", metavar="N", help="with `on`; by default the last one, or a free one")
