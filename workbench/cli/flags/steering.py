"""The commands that correct a run's course, and their flags."""

from collections.abc import Callable

from workbench.cli.flags.running import add_cap_flags, add_control_flags, add_rule_flags
from workbench.cli.flags.subcommands import Commands


def add_steering(command: Commands) -> None:
    command("answer", "steering:answer", "answer the manager's question").add_argument("text", metavar="TEXT")
    command("pause", "steering:pause", "suspend a run at its next action")
    command("stop", "steering:stop", "end a run and all its processes")
    _gates(command)
    _words(command)
    _plan(command.group("plan", "show or edit a run's plan"))
    _corrections(command)
    _rules(command.group("rules", "allow, ask and deny rules of a run, a project or the user"))


def _gates(command: Commands) -> None:
    command("inbox", "gates:inbox", "list what needs you, over all runs", run=False)
    approve, deny = command("approve", "gates:approve", "approve a gate"), command("deny", "gates:deny", "deny a gate")
    for each in (approve, deny):
        each.add_argument("gate", metavar="GATE", type=str.lower, nargs="?", help="needed only when several are open")
    approve.add_argument("--arguments", metavar="JSON", help="in place of the call's own")
    scopes = ("run", "project", "user")
    approve.add_argument(
        "--always", nargs="?", const="run", choices=scopes, type=str.lower, help="also save the gate's narrow rule"
    )
    where = approve.add_mutually_exclusive_group()
    where.add_argument("--outside", action="store_true", default=None, help="run this one call outside the sandbox")
    where.add_argument("--inside", dest="outside", action="store_false", help="inside it, whatever the gate says")
    deny.add_argument("--reason", metavar="TEXT", default="", help="for the model")
    change = command("set", "steering:configure", "change a run's autonomy, reviews, protected files or limits")
    add_control_flags(change)
    change.add_argument("--unprotect", metavar="GLOB", action="append", default=[])
    add_cap_flags(change)
    daily = command("budget", "budgets:budget", "show a run's meters and forecast, or the day's spend", run=False)
    daily.add_argument("run", metavar="RUN", nargs="?")
    daily.add_argument("--daily-usd", metavar="X|off", help="set the cap on a day's spend over all runs")


def _words(command: Commands) -> None:
    say = command("say", "steering:guide", "give guidance, which every later model call carries")
    say.add_argument("text", metavar="TEXT")
    say.add_argument("--once", action="store_true", help="the next call only")
    say.add_argument("--interrupt", action="store_true", help="cut the model call under way short")
    unsay = command("unsay", "steering:unsay", "withdraw guidance")
    unsay.add_argument("guidance", metavar="ID|TEXT", nargs="?", help="by default, all of it")
    command("constrain", "steering:constrain", "add a constraint").add_argument("text", metavar="TEXT")


def _plan(plan: Commands) -> None:
    plan("show", "planning:show", "print the plan")
    verbs = {
        "add": "add a node, which the run cannot finish without",
        "edit": "change a node's title, criteria or dependencies",
        "move": "reorder or nest a node",
        "skip": "drop a node, with its checks",
        "reopen": "have a node done again",
        "delete": "remove a node and all below it",
        "next": "have a node done next",
        "undo": "undo your last edit",
    }
    parsers = {verb: plan(verb, "planning:edit", about) for verb, about in verbs.items()}
    for verb, parser in parsers.items():
        parser.set_defaults(verb=verb)
        parser.add_argument("--dry-run", action="store_true", help="only say what it would make stale or interrupt")
        if verb not in ("add", "undo"):
            parser.add_argument("node", metavar="NODE", type=str.lower)
    parsers["add"].add_argument("title", metavar="TEXT")
    parsers["edit"].add_argument("title", metavar="TEXT", nargs="?", help="a new title")
    for parser in (parsers["add"], parsers["edit"]):
        parser.add_argument("--after", metavar="NODES", type=str.lower, help="comma-separated nodes to finish first")
        for flag, kind, about in (
            ("--criterion", "text", "repeatable; together they replace the node's criteria"),
            ("--check", "check", "for the criterion before it"),
        ):
            parser.add_argument(
                flag, dest="criteria", metavar=kind.upper(), action="append", type=_tag(kind), help=about
            )
    for parser in (parsers["add"], parsers["move"]):
        parser.add_argument("--parent", metavar="NODE", type=str.lower, help="by default, the top level")
    parsers["move"].add_argument("--before", metavar="NODE", type=str.lower, help="by default, last")
    parsers["skip"].add_argument("--reason", metavar="TEXT", default="")


def _tag(kind: str) -> Callable[[str], tuple[str, str]]:
    return lambda text: (kind, text)


def _corrections(command: Commands) -> None:
    overrule = command("overrule", "steering:overrule", "accept work that failed its audit, or reject work that passed")
    overrule.add_argument("node", metavar="NODE|closing", type=str.lower)
    overrule.add_argument("--reason", metavar="TEXT", required=True)
    retract = command("retract", "steering:retract", "withdraw a fact")
    retract.add_argument("fact", metavar="FACT", type=str.lower)
    retract.add_argument("--reason", metavar="TEXT", default="")
    back = command("rollback", "steering:roll_back", "reverse what the agent did to the files in a round")
    back.add_argument("round", metavar="ROUND", nargs="?", help="by default, the last that failed its audit")
    back.add_argument("--git", action="store_true", help="in .git too")


def _rules(rules: Commands) -> None:
    verbs = {"list": "show the rules in force", "add": "save rules", "remove": "remove rules"}
    for verb, about in verbs.items():
        parser = rules(
            verb, f"rules:{verb}_rules", f"{about}; the user's, unless a run or a project is named", run=False
        )
        scope = parser.add_mutually_exclusive_group()
        scope.add_argument("--run", metavar="RUN")
        scope.add_argument("--project", metavar="DIR")
        if verb != "list":
            add_rule_flags(parser)
    trust = rules("trust", "rules:trust", "let a workspace's .workbench.toml, as it is now, allow things", run=False)
    trust.add_argument("project", metavar="DIR")
    trust.add_argument("--revoke", action="store_true")
