"""Skills at the command line."""

from argparse import Namespace

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.setup.skills import skills
from workbench.core.text import one_line


def list_skills(arguments: Namespace) -> int:
    shelf = skills(Workbench(), arguments.project)
    if arguments.json:
        shown = ("name", "description", "scope", "folder")
        listed = [{name: str(getattr(skill, name)) for name in shown} for skill in shelf.skills]
        print_json({"skills": listed, "problems": shelf.problems})
        return 0
    lines = [f"{skill.name:<24} {skill.scope:<9}{one_line(skill.description, 200)}" for skill in shelf.skills]
    say("\n".join([*(lines or ["There are no skills."]), *shelf.problems]))
    return 0
