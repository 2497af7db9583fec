"""The commands and their flags. Values stay text here; the handlers read them."""

import difflib
import os
import re
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter

from workbench.cli.flags.datasets import add_dataset
from workbench.cli.flags.debugging import add_debugging
from workbench.cli.flags.evaluating import add_evaluation
from workbench.cli.flags.exporting import add_export
from workbench.cli.flags.importing import add_import
from workbench.cli.flags.looking import add_looking
from workbench.cli.flags.memory import add_memory
from workbench.cli.flags.running import add_cap_flags, add_run_flags
from workbench.cli.flags.settings import add_settings
from workbench.cli.flags.steering import AddCommand, add_steering
from workbench.cli.flags.tools import add_tools
from workbench.cli.flags.waking import add_agenda_flags, add_waking

_ABOUT = """Supervise AI agents on long jobs. With no command, or with a run's id, it opens the window."""
_EXIT_CODES = """exit codes:
  0  verified, or the command did its job    2  bad input
  1  ended unverified                        3  the run sleeps or waits for a person
  70 an unexpected error; `workbench logs --crash` prints its report"""
_COMPLETION = """Add a line to your shell's start-up file:
  bash        eval "$(workbench completion bash)"
  zsh         eval "$(workbench completion zsh)"      (after compinit)
  fish        workbench completion fish | source
  PowerShell  workbench completion powershell | Out-String | Invoke-Expression"""
_PROVIDERS = ("anthropic", "openai", "openai-chat")


class _Version(Action):
    """argparse's own needs the text beforehand, and finding that would slow every command."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from workbench.system.about import version

        print(f"workbench {version()}")
        parser.exit()


def parse(words: list[str]) -> Namespace:
    names: list[str] = []
    parser = build(names)
    if "_ARGCOMPLETE" in os.environ:
        from workbench.cli.commands.completion import complete

        complete(parser)
    if not words or (words[0] not in names and not words[0].startswith("-")):
        close = difflib.get_close_matches(words[0], names, 1, 0.7) if words else []
        if len(words) > 1 or (close and not re.fullmatch("[0-9a-f]+", words[0])):
            parser.error(f"there is no command {words[0]!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
        return Namespace(handler="opening:window", run=words[0] if words else None)
    return parser.parse_args(words)


def build(names: list[str] | None = None) -> ArgumentParser:
    """`names` gets those of the commands."""
    parser = ArgumentParser(
        "workbench", description=_ABOUT, epilog=_EXIT_CODES, formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", "-V", action=_Version, nargs=0, default=SUPPRESS, help="print the version")
    command = subcommands(parser, names)
    _running(command)
    add_steering(command, subcommands)
    add_debugging(command, subcommands)
    add_waking(command)
    _reading(command)
    add_looking(command)
    add_tools(command, subcommands)
    add_memory(command, subcommands)
    add_evaluation(command)
    add_import(command)
    add_export(command)
    add_dataset(command)
    add_settings(command)
    _housekeeping(command)
    _itself(command)
    return parser


def subcommands(parser: ArgumentParser, names: list[str] | None = None) -> AddCommand:
    group = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, about: str, *, run: bool = True) -> ArgumentParser:
        added = group.add_parser(name, help=about, description=about, allow_abbrev=False)
        if names is not None:
            names.append(name)
        if handler:
            added.set_defaults(handler=handler)
            added.add_argument("--json", action="store_true", help="print JSON, and nothing else")
        if handler and run:
            added.add_argument("run", metavar="RUN", help="a run's id, or the start of it")
        return added

    return command


def _running(command: AddCommand) -> None:
    run = command("run", "running:run", "start a run, and wait for it", run=False)
    add_run_flags(run)
    run.add_argument(
        "--standing", action="store_true", help="a goal that is never finished: the agent sleeps and wakes"
    )
    run.add_argument("--time-zone", metavar="NAME", help="for its clock and schedules; by default yours")
    add_agenda_flags(run)
    demo = command("demo", "opening:demo", "run the bundled demo on a scripted model; needs no key", run=False)
    demo.add_argument("--headless", action="store_true", help="in the terminal, with no window")
    command("wait", "running:wait", "wait until a run ends or needs a person")
    resume = command("resume", "running:resume", "go on after a pause, a limit, a fault or a crash, and wait")
    follow_up = command("follow-up", "running:follow_up", "continue an ended run from its verified state")
    follow_up.add_argument("text", metavar="TEXT|@FILE")
    follow_up.add_argument("--wait", action="store_true", help="then wait for the run")
    resume.add_argument("--detach", action="store_true", help="do not wait")
    resume.add_argument("--foreground", action="store_true", help="work in this process, with no service")
    for each in (resume, follow_up):
        add_cap_flags(each)


def _reading(command: AddCommand) -> None:
    command("list", "reading:list_runs", "list the runs, newest first", run=False)
    events = command("events", "reading:events", "print a run's log")
    events.add_argument("--after", metavar="SEQ", default="0", help="only later events")
    events.add_argument("--kind", action="append", default=[], help="only this kind; repeatable")
    events.add_argument("--full", action="store_true", help="do not shorten long text")
    events.add_argument("--follow", action="store_true", help="go on printing while the run works")
    output = command("output", "reading:output", "print the stored output of a call or a check")
    output.add_argument("seq", metavar="SEQ", help="its event")


def _housekeeping(command: AddCommand) -> None:
    command("delete", "housekeeping:delete", "delete a run's record and snapshots; its folder stays")
    relocate = command("relocate", "relocating:relocate", "tell a run where its folder is now; no file is moved")
    relocate.add_argument("folder", metavar="DIR")
    relocate.add_argument("--project", metavar="DIR", help="of a fork or a copy: where its original is now")
    relocate.add_argument("--base-url", metavar="URL", help="where its models' own server is now")
    doctor = command("doctor", "doctor:doctor", "check keys, agents, servers, sandbox and plugins", run=False)
    doctor.add_argument("--project", metavar="DIR", help="also this folder's MCP servers and skills")
    agents = command("agents", "agents:agents", "list the agent programs, and what each can do", run=False)
    agents.add_argument("--probe", action="store_true", help="run each installed one, with no model call")
    service = subcommands(command("service", "", "the background service"))
    service("stop", "housekeeping:stop_service", "suspend all work, and end every background process", run=False)
    start = service("start", "service:start", "start it, so that sleepers wake", run=False)
    start.add_argument("--stay", action="store_true", help="return only when it ends, for a session manager")
    service("status", "service:status", "show whether it runs, and what it waits for", run=False)
    login = service("login", "service:login", "start it when you log in", run=False)
    login.add_argument("verb", nargs="?", choices=("on", "off"), type=str.lower)
    webhook = service("webhook", "service:webhook", "let programs on this machine wake runs over HTTP", run=False)
    webhook.add_argument("verb", nargs="?", choices=("on", "off", "token", "rotate"), type=str.lower)
    webhook.add_argument("--port", metavar="N", help="with `on`; by default the last one, or a free one")
    plugins = command("plugins", "plugins:plugins", "list the plugins, or turn one on or off", run=False)
    plugins.add_argument("verb", nargs="?", choices=("list", "enable", "disable"), type=str.lower, default="list")
    plugins.add_argument("name", metavar="NAME", nargs="?")
    provider = subcommands(command("provider", "", "servers, keys and prices"))
    provider("list", "housekeeping:list_providers", "show each provider's server, and where its key is", run=False)
    change = provider("set", "housekeeping:set_provider", "save a provider's server or key", run=False)
    test = provider("test", "housekeeping:check_provider", "try a server and key; spends no tokens", run=False)
    for each in (change, test):
        each.add_argument("provider", choices=_PROVIDERS, type=str.lower)
        each.add_argument("--base-url", metavar="URL")
    change.add_argument("--key", action="store_true", help="read a key from standard input, into the OS keyring")
    change.add_argument("--forget-key", action="store_true")
    price = provider("price", "housekeeping:price", "show or save a model's price", run=False)
    price.add_argument("model", metavar="PROVIDER:NAME")
    price.add_argument("price", metavar="IN,OUT,CACHED", nargs="?", help="USD per million tokens")


def _itself(command: AddCommand) -> None:
    logs = command("logs", "logs:show", "print the program's own log, or a report to share", run=False)
    what = logs.add_mutually_exclusive_group()
    what.add_argument("--lines", "-n", metavar="N", default="100", help="the last N lines (default 100)")
    what.add_argument("--report", action="store_true", help="versions and the recent log, without keys or your name")
    what.add_argument("--crash", action="store_true", help="the report of the last unexpected error")
    what.add_argument("--path", action="store_true", help="the folder that holds them")
    completion = command("completion", "", "print the script that makes Tab complete commands, flags and runs")
    completion.set_defaults(handler="completion:script")
    completion.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"), type=str.lower)
    completion.formatter_class, completion.epilog = RawDescriptionHelpFormatter, _COMPLETION
