"""Plugins at the command line."""

from argparse import Namespace

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.setup.plugins import list_plugins, set_enabled
from workbench.core.errors import BadInput


def plugins(arguments: Namespace) -> int:
    workbench = Workbench()
    if arguments.verb != "list":
        if not arguments.name:
            raise BadInput(f"Name the plugin to {arguments.verb}.")
        set_enabled(workbench, arguments.name, arguments.verb == "enable")
    found = list_plugins(workbench)
    if arguments.json:
        shown = ("name", "source", "enabled", "about", "problem")
        print_json([{name: getattr(each, name) for name in shown} | {"hooks": list(each.hooks)} for each in found])
        return 0
    for each in found:
        state = "broken" if each.problem else "on" if each.enabled else "off"
        say(f"{each.name:<14}{state:<8}{each.problem or each.about} ({each.source or 'missing'})")
    return 0
