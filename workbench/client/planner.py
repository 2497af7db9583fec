"""A run's plan, for a script: the verbs of `workbench plan`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.client.plain import Texts, several
from workbench.core import plan_edits as edits
from workbench.core.plan import Criterion, NodeStatus

if TYPE_CHECKING:
    from workbench.client.run import Run


@dataclass(frozen=True)
class PlanNode:
    """A part of the job. `checks` are the commands among its `criteria`."""

    id: str
    title: str
    status: NodeStatus
    parent: str | None
    after: tuple[str, ...]
    criteria: tuple[str, ...]
    checks: tuple[str, ...]


class Planner:
    """`Run.plan`. An edit returns once it is applied, and raises BadInput if it does not fit."""

    def __init__(self, run: "Run") -> None:
        self._run = run

    def nodes(self) -> list[PlanNode]:
        """In order, each parent before its children."""
        plan = self._run.state().plan
        return [
            PlanNode(
                id=node.id,
                title=node.title,
                status=plan.status(node.id),
                parent=node.parent,
                after=node.after,
                criteria=tuple(each.text for each in node.criteria),
                checks=tuple(each.check for each in node.criteria if each.check),
            )
            for node, _ in plan.walk()
        ]

    def add(
        self, title: str, *, criteria: Texts = (), checks: Texts = (), parent: str | None = None, after: Texts = ()
    ) -> str:
        """Returns the new node's id. The auditor judges `criteria`, and `checks` must exit 0."""
        wanted = edits.AddNode(title=title, parent=parent, criteria=_criteria(criteria, checks), after=several(after))
        [added] = self._run.edit_plan(wanted).edits
        assert isinstance(added, edits.AddNode)
        return added.node

    def edit(
        self,
        node: str,
        *,
        title: str | None = None,
        criteria: Texts | None = None,
        checks: Texts | None = None,
        after: Texts | None = None,
    ) -> None:
        """What is left out stays. `criteria` replaces those without a check, and `checks` those with one."""
        old = found.criteria if (found := self._run.state().plan.nodes.get(node)) else ()
        kept = tuple(each for each in old if (checks if each.check else criteria) is None)
        new = None if criteria is None and checks is None else kept + _criteria(criteria or (), checks or ())
        order = None if after is None else several(after)
        self._run.edit_plan(edits.EditNode(node=node, title=title, criteria=new, after=order))

    def move(self, node: str, *, parent: str | None = None, before: str | None = None) -> None:
        """By default to the end of the top level."""
        self._run.edit_plan(edits.MoveNode(node=node, parent=parent, before=before))

    def skip(self, node: str, reason: str) -> None:
        """The run may finish without it."""
        self._run.edit_plan(edits.DropNode(node=node, reason=reason))

    def reopen(self, node: str) -> None:
        """A node that was verified or skipped is to be done again."""
        self._run.edit_plan(edits.ReopenNode(node=node))

    def delete(self, node: str) -> None:
        """Takes it out of the plan."""
        self._run.edit_plan(edits.DeleteNode(node=node))

    def do_next(self, node: str) -> None:
        """Asks the manager to assign it next."""
        self._run.edit_plan(edits.DoNext(node=node))

    def undo(self) -> None:
        """Takes back your last edit."""
        self._run.edit_plan(edits.Undo())


def _criteria(texts: Texts, checks: Texts) -> tuple[Criterion, ...]:
    judged = (Criterion(text=text) for text in several(texts))
    return (*judged, *(Criterion(text=f"`{check}` passes", check=check) for check in several(checks)))
