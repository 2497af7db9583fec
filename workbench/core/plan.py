"""The plan tree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from workbench.core.frozen import Frozen

Author = Literal["harness", "manager", "person", "outside"]
NodeStatus = Literal[
    "open",
    "active",
    "verified",
    "failed",
    "stale",  # it was verified, until one of its checks broke or its criteria changed
    "dropped",
    "claimed",  # by the agent of a linear run
    "accepted",  # by the person, against its verdict
    "blocked",  # by a gate that was deferred
]
Pin = Literal["added", "title", "criteria", "after", "place", "status"]
DONE: tuple[NodeStatus, ...] = ("verified", "accepted")
CLOSED: tuple[NodeStatus, ...] = (*DONE, "dropped")
# A heading has the first of these that a child has.
_RANKED: tuple[NodeStatus, ...] = ("active", "stale", "failed", "blocked", "open", "accepted", "verified", "claimed")


class Criterion(Frozen):
    text: str
    check: str | None = None


@dataclass(frozen=True)
class Node:
    id: str
    title: str
    parent: str | None = None
    criteria: tuple[Criterion, ...] = ()
    after: tuple[str, ...] = ()  # nodes that must be closed first
    status: NodeStatus = "open"  # its own; `Plan.status` takes parents and children into account
    revision: int = 0  # of the criteria; a verdict holds for one revision
    attempts: int = 0
    failure: str = ""  # the evidence of its last failure
    drop_reason: str = ""
    verdict_seq: int | None = None
    failures: int = 0  # in a row
    acceptance: str = ""  # the person's reason
    pins: tuple[Pin, ...] = ()  # what the person set, and the manager may therefore not change
    withdrawn: tuple[Criterion, ...] = ()  # by the person; facts from these no longer count
    edited: int = 0  # the plan's revision at its last edit
    person_edited: int = 0  # the same, for the person's last edit

    @property
    def insisted(self) -> bool:
        """The person asked for it, so the run cannot finish while it is open."""
        return any(pin in self.pins for pin in ("added", "criteria", "status"))


@dataclass(frozen=True)
class UndoStep:
    """The nodes that one edit of the person's changed. None: there was no such node."""

    before: dict[str, Node | None]
    after: dict[str, Node | None]
    order: tuple[str, ...]
    first: str | None


@dataclass(frozen=True)
class Plan:
    nodes: dict[str, Node] = field(default_factory=dict)  # siblings stand in this order
    revision: int = 0
    created: int = 0  # ids are never reused
    first: str | None = None  # the person's "do this next"
    undo: tuple[UndoStep, ...] = ()

    @cached_property
    def _children(self) -> dict[str | None, list[Node]]:
        children: dict[str | None, list[Node]] = {}
        for node in self.nodes.values():
            children.setdefault(node.parent, []).append(node)
        return children

    @cached_property
    def _statuses(self) -> dict[str, NodeStatus]:
        statuses: dict[str, NodeStatus] = {}
        self._rank(None, statuses, dropped=False)
        return statuses

    def _rank(self, parent: str | None, statuses: dict[str, NodeStatus], *, dropped: bool) -> None:
        parents = self._children
        for node in self.children(parent):
            own = statuses[node.id] = "dropped" if dropped else node.status
            if node.id in parents:
                self._rank(node.id, statuses, dropped=own == "dropped")
                if own != "dropped" and self.is_heading(node):
                    below = {statuses[child.id] for child in parents[node.id]}
                    statuses[node.id] = next(status for status in _RANKED if status in below)

    @cached_property
    def pieces(self) -> list[NodeStatus]:
        """The status of each node that is no heading."""
        statuses = self._statuses
        return [statuses[key] for key, node in self.nodes.items() if node.criteria or not self.is_heading(node)]

    @property
    def next_id(self) -> str:
        return f"n{self.created + 1}"

    def children(self, parent: str | None) -> list[Node]:
        return self._children.get(parent, [])

    def walk(self, parent: str | None = None, depth: int = 0) -> Iterator[tuple[Node, int]]:
        for node in self.children(parent):
            yield node, depth
            if node.id in self._children:
                yield from self.walk(node.id, depth + 1)

    def lineage(self, node_id: str) -> list[Node]:
        """The node, its parent, and so on up to the top level."""
        line = [self.nodes[node_id]]
        while line[-1].parent:
            line.append(self.nodes[line[-1].parent])
        return line

    def subtree(self, node_id: str) -> list[Node]:
        return [self.nodes[node_id], *(node for node, _ in self.walk(node_id))]

    def is_heading(self, node: Node) -> bool:
        """A heading has no criteria of its own: it stands or falls with its children."""
        return not node.criteria and any(child.status != "dropped" for child in self.children(node.id))

    def status(self, node_id: str) -> NodeStatus:
        return self._statuses[node_id]

    def waits_for(self, node_id: str) -> list[str]:
        needed = (other for node in self.lineage(node_id) for other in node.after)
        return [other for other in needed if self.status(other) not in CLOSED]

    def owed(self) -> list[Node]:
        """The open nodes that the person asked for."""
        return [node for node in self.nodes.values() if node.insisted and self.status(node.id) not in CLOSED]

    def progress(self) -> tuple[int, int]:
        """How many pieces of work are verified, and how many there are."""
        return self.pieces.count("verified"), len(self.pieces) - self.pieces.count("dropped")

    def put(self, node: Node) -> Plan:
        return replace(self, nodes={**self.nodes, node.id: node})
