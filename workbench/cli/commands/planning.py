"""The plan at the command line."""

from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.describe import seen_words
from workbench.core import plan_edits as edits
from workbench.core.errors import BadInput
from workbench.core.listing import node_line
from workbench.core.messages import Json
from workbench.core.plan import Criterion
from workbench.core.state import State


def show(arguments: Namespace) -> int:
    state = Workbench().run(arguments.run).state()
    if arguments.json:
        print_json(plan_json(state))
    else:
        say("\n".join(plan_words(state)) or "The plan is empty.")
    return 0


def plan_words(state: State) -> list[str]:
    lines = []
    for node, depth in state.plan.walk():
        first, *rest = node_line(state.plan, node, depth).replace("(the person's)", "(yours)").split("\n")
        seen = seen_words(state, node)
        lines += [first.replace("(accepted)", "(accepted by you)", 1) + (f" [{seen}]" if seen else ""), *rest]
    return lines


def plan_json(state: State) -> list[Json]:
    return [
        asdict(node)
        | {name: [dict(criterion) for criterion in getattr(node, name)] for name in ("criteria", "withdrawn")}
        | {"status": state.plan.status(node.id), "seen_by_manager": node.person_edited <= state.manager_saw}
        for node, _ in state.plan.walk()
    ]


def edit(arguments: Namespace) -> int:
    wanted, run = _edit(arguments), Workbench().run(arguments.run)
    impact = run.preview_plan_edit(wanted) if arguments.dry_run else run.edit_plan(wanted)
    if arguments.json:
        applied = {"applied": not arguments.dry_run, "node": getattr(impact.edits[0], "node", None)}
        print_json(applied | {"stale": impact.stale, "interrupts": impact.interrupts})
    else:
        lead = "Not applied: " if arguments.dry_run else ""
        say("\n".join([lead + edits.describe_edit(impact.edits[0]), *impact.in_words()]))
    return 0


def _edit(arguments: Namespace) -> edits.PlanEdit:
    match arguments.verb:
        case "add":
            criteria, after = _criteria(arguments) or (), _after(arguments) or ()
            return edits.AddNode(title=arguments.title, parent=arguments.parent, criteria=criteria, after=after)
        case "edit":
            if arguments.title is None and arguments.criteria is None and arguments.after is None:
                raise BadInput("Give a new title, --criterion, --check or --after.")
            changes = {"title": arguments.title, "criteria": _criteria(arguments), "after": _after(arguments)}
            return edits.EditNode(node=arguments.node, **changes)
        case "move":
            return edits.MoveNode(node=arguments.node, parent=arguments.parent, before=arguments.before)
        case "skip":
            return edits.DropNode(node=arguments.node, reason=arguments.reason)
        case "reopen":
            return edits.ReopenNode(node=arguments.node)
        case "delete":
            return edits.DeleteNode(node=arguments.node)
        case "next":
            return edits.DoNext(node=arguments.node)
    return edits.Undo()


def _after(arguments: Namespace) -> tuple[str, ...] | None:
    return None if arguments.after is None else tuple(arguments.after.replace(",", " ").split())


def _criteria(arguments: Namespace) -> tuple[Criterion, ...] | None:
    if arguments.criteria is None:
        return None
    criteria: list[Criterion] = []
    for kind, text in arguments.criteria:
        if kind == "text":
            criteria.append(Criterion(text=text))
        elif criteria and criteria[-1].check is None:
            criteria[-1] = Criterion(text=criteria[-1].text, check=text)
        else:
            criteria.append(Criterion(text=f"`{text}` passes", check=text))
    return tuple(criteria)
