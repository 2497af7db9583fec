"""The flags of `run`, and those that other commands share with it."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, _ArgumentGroup

from workbench.cli.flags.repeatable import add_repeatable

MODEL_SLOTS = ("manager", "executor", "auditor", "fallback", "stronger")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def add_run_flags(parser: ArgumentParser) -> None:
    parser.usage = "workbench run TASK|@FILE --workspace DIR [--model PROVIDER:NAME | --agent NAME] [options]"
    parser.epilog = "What a flag leaves out comes from the settings, which `workbench settings` shows."
    parser.add_argument("task", metavar="TASK|@FILE", help="the goal, or a file that holds it")
    parser.add_argument("--workspace", metavar="DIR", required=True, help="an existing folder to work in")
    parser.add_argument(
        "--check", metavar="CMD", action="append", default=[], help="must exit 0 in the end; repeatable"
    )
    parser.add_argument(
        "--constraint", metavar="TEXT", action="append", default=[], help="binds every role; repeatable"
    )
    about = "audited (the default), or linear: one context with no manager and no auditor"
    parser.add_argument("--workflow", choices=("audited", "linear"), type=str.lower, help=about)
    parser.add_argument(
        "--no-defaults", action="store_true", help="take no model, cap, check or the like from settings"
    )
    parser.add_argument("--copy", action=BooleanOptionalAction, help="work in a copy of the folder, made beside it")
    parser.add_argument("--copy-into", metavar="DIR", help="work in a copy, made in this new folder")
    about = "MCP servers, in the format of .mcp.json; repeatable"
    parser.add_argument("--mcp-config", metavar="FILE", action="append", default=[], help=about)
    add_break_flag(parser)
    for flag, state in (("--plugin", "on"), ("--no-plugin", "off")):
        parser.add_argument(flag, metavar="NAME", action="append", default=[], help=f"{state} for this run; repeatable")
    gates = parser.add_argument_group("gates")
    add_control_flags(gates)
    add_rule_flags(gates)
    launch = parser.add_mutually_exclusive_group()
    launch.add_argument("--detach", action="store_true", help="print the summary, and do not wait")
    launch.add_argument("--foreground", action="store_true", help="work in this process, with no service")

    about = (
        "Each also exists for one role (--auditor-model, --executor-agent), for the fallback while a provider "
        "is down (--fallback-model) and for a stronger executor when a run is stuck (--stronger-model)."
    )
    models = parser.add_argument_group("models", about)
    add_model_flags(models, "")
    for slot in MODEL_SLOTS:
        add_model_flags(models, f"{slot}-")

    limits = add_cap_flags(parser)
    for role, usual in (("manager", "5m"), ("executor", "30m"), ("auditor", "5m")):
        limits.add_argument(f"--{role}-time", metavar="TIME", help=f"working time for a turn (default {usual})")
    limits.add_argument("--command-time", metavar="TIME", help="for a command that names no time-out (default 10m)")
    limits.add_argument("--check-time", metavar="TIME", help="for a check (default 30m)")

    sandbox = parser.add_argument_group("sandbox")
    sandbox.add_argument("--sandbox", choices=("on", "off"), type=str.lower, help="off: the live machine")
    sandbox.add_argument("--network", choices=("on", "off"), type=str.lower)
    repeatable = {
        "--writable": ("DIR", "another folder that the executor may write"),
        "--rebuildable": ("NAME", "a folder name to leave out of snapshots"),
        "--capture": ("NAME", "a folder name to snapshot after all, such as node_modules"),
    }
    add_repeatable(sandbox, repeatable)


def add_break_flag(parser: ArgumentParser) -> None:
    about = "stop there, such as tool:write_file, role:auditor, round:3, fail or spend:2; repeatable"
    parser.add_argument("--break", dest="breakpoints", metavar="SPEC", action="append", default=[], help=about)


def add_control_flags(parser: ArgumentParser | _ArgumentGroup) -> None:
    levels = "ask gates every change, guarded (a new run's level) the risky ones, full none"
    parser.add_argument("--autonomy", choices=("ask", "guarded", "full"), type=str.lower, help=levels)
    reviews = ("plan", "contract", "verdict", "result", "none")
    parser.add_argument("--review", choices=reviews, type=str.lower, action="append", help="gate these; repeatable")
    parser.add_argument("--away", metavar="TIME|off", help="defer a gate that is unanswered for this long")
    parser.add_argument("--protect", metavar="GLOB", action="append", default=[], help="must not change; repeatable")


def add_rule_flags(parser: ArgumentParser | _ArgumentGroup) -> None:
    for effect, about in (("allow", "skips its gate"), ("ask", "always asks"), ("deny", "is refused")):
        text = f"a matching call {about}; repeatable"
        parser.add_argument(f"--{effect}", metavar="RULE", action="append", default=[], help=text)


def add_cap_flags(parser: ArgumentParser) -> _ArgumentGroup:
    limits = parser.add_argument_group("limits")
    limits.add_argument("--max-usd", metavar="X", help="the most that the whole run may spend, such as 5 or '$5'")
    limits.add_argument("--max-tokens", metavar="N", help="input and output together, such as 200k")
    limits.add_argument("--max-rounds", metavar="N", help="a new run has 25")
    limits.add_argument("--max-time", metavar="TIME", help="working time in all, such as 2h")
    return limits


def add_model_flags(group: _ArgumentGroup, prefix: str) -> None:
    flags = {
        "model": ("PROVIDER:NAME", "anthropic:, openai: or openai-chat: (any compatible server)"),
        "agent": ("NAME[:MODEL]", "an agent program in place of a model; `workbench agents` lists them"),
        "base-url": ("URL", "the server, as that SDK takes it"),
        "price": ("IN,OUT,CACHED", "USD per million tokens"),
        "context-window": ("N", "in tokens"),
        "max-output-tokens": ("N", "for one reply"),
    }
    for name, (metavar, about) in flags.items():
        group.add_argument(f"--{prefix}{name}", metavar=metavar, help=SUPPRESS if prefix else about)
    about = SUPPRESS if prefix else "reasoning effort"
    group.add_argument(f"--{prefix}effort", choices=EFFORTS, type=str.lower, help=about)
