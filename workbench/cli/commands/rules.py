"""Rules at the command line."""

from argparse import Namespace

from workbench.cli import inputs
from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.setup.rules import Rules
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule


def list_rules(arguments: Namespace) -> int:
    in_force, ignored = _rules(arguments).read()
    if arguments.json:
        print_json({"rules": [dict(rule) for rule in in_force], "untrusted": [dict(rule) for rule in ignored]})
        return 0
    lines = [f"{rule.scope:<9}{rule.effect:<7}{rule.pattern}" for rule in in_force]
    lines += [f"{rule.scope:<9}{rule.effect:<7}{rule.pattern}  (ignored until `rules trust`)" for rule in ignored]
    say("\n".join(lines) or "There are no rules.")
    return 0


def add_rules(arguments: Namespace) -> int:
    _rules(arguments).add(_given(arguments))
    return list_rules(arguments)


def remove_rules(arguments: Namespace) -> int:
    _rules(arguments).remove(_given(arguments))
    return list_rules(arguments)


def trust(arguments: Namespace) -> int:
    _rules(arguments).trust(not arguments.revoke)
    return list_rules(arguments)


def _rules(arguments: Namespace) -> Rules:
    workbench = Workbench()
    run = workbench.run(arguments.run) if getattr(arguments, "run", None) else None
    return Rules(workbench, run=run, project=arguments.project)


def _given(arguments: Namespace) -> list[Rule]:
    given = inputs.rules(arguments, "run" if arguments.run else "project" if arguments.project else "user")
    if not given:
        raise BadInput("Give --allow, --ask or --deny.")
    return given
