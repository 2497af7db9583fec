"""Operations on the plan, by stable node id."""

from typing import Annotated, Literal, assert_never

from pydantic import Field

from workbench.core.frozen import Frozen
from workbench.core.plan import Criterion


class AddNode(Frozen):
    op: Literal["add"] = "add"
    node: str = ""  # the plan's next id, if left out
    title: str
    parent: str | None = None
    criteria: tuple[Criterion, ...] = ()
    after: tuple[str, ...] = ()


class EditNode(Frozen):
    op: Literal["edit"] = "edit"
    node: str
    title: str | None = None
    criteria: tuple[Criterion, ...] | None = None
    after: tuple[str, ...] | None = None


class MoveNode(Frozen):
    op: Literal["move"] = "move"
    node: str
    parent: str | None = None
    before: str | None = None  # a child of that parent; None: last


class DropNode(Frozen):
    op: Literal["drop"] = "drop"
    node: str
    reason: str


class ReopenNode(Frozen):
    op: Literal["reopen"] = "reopen"
    node: str


class DeleteNode(Frozen):
    op: Literal["delete"] = "delete"
    node: str


class DoNext(Frozen):
    op: Literal["next"] = "next"
    node: str


class Undo(Frozen):
    op: Literal["undo"] = "undo"


PlanEdit = Annotated[
    AddNode | EditNode | MoveNode | DropNode | ReopenNode | DeleteNode | DoNext | Undo, Field(discriminator="op")
]


def describe_edit(edit: PlanEdit) -> str:
    match edit:
        case AddNode():
            return f"Added {edit.node}: {edit.title}"
        case EditNode():
            changed = [name for name in ("title", "criteria", "after") if getattr(edit, name) is not None]
            return f"Changed {edit.node}: {', '.join(changed).replace('after', 'what it comes after')}"
        case MoveNode():
            return f"Moved {edit.node} " + (f"under {edit.parent}" if edit.parent else "within the top level")
        case DropNode():
            return f"Dropped {edit.node}: {edit.reason}"
        case ReopenNode():
            return f"Reopened {edit.node}"
        case DeleteNode():
            return f"Deleted {edit.node}"
        case DoNext():
            return f"Asked for {edit.node} next"
        case Undo():
            return "Undid the last edit"
        case _:
            assert_never(edit)
