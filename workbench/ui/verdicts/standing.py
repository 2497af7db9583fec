"""What the person has done about each verdict, and what they can still do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.core.events import FilesRolledBack, Record, VerdictOverruled
from workbench.core.plan import DONE
from workbench.core.state import State
from workbench.core.text import count, one_line
from workbench.core.verdicts import Verdict
from workbench.ui.plan.choice import editable
from workbench.ui.session import RunSession

CORRECTIONS = (VerdictOverruled.kind, FilesRolledBack.kind)
Offer = Literal["accept", "reject"]


@dataclass(frozen=True)
class Standing:
    overruled: VerdictOverruled | None = None
    rolled_back: FilesRolledBack | None = None
    offer: Offer | None = None
    can_roll_back: bool = False
    lapsed: bool = False  # it passed and is its node's latest, yet the node is no longer done


def standings(
    session: RunSession, verdicts: Sequence[tuple[int, int, Verdict]], corrections: Sequence[Record]
) -> Iterator[Standing]:
    """`verdicts` holds the seq and the round of each, newest first, and leaves out no later one on the same node."""
    state = session.state
    rollbacks = {
        record.event.number: record.event for record in corrections if isinstance(record.event, FilesRolledBack)
    }
    later: dict[str | None, int] = {}  # by node: the seq of the verdict that came next
    for seq, number, verdict in verdicts:
        overruled = None
        for record in corrections:
            during = seq < record.seq < later.get(verdict.node, state.seq + 1)
            if during and isinstance(record.event, VerdictOverruled) and record.event.node == verdict.node:
                overruled = record.event
        offer = _offer(state, seq, verdict) if editable(session) and verdict.node not in later else None
        undone = verdict.node and (verdict.node not in state.plan.nodes or state.plan.status(verdict.node) not in DONE)
        lapsed = bool(undone) and verdict.passed and not overruled and verdict.node not in later
        later[verdict.node] = seq
        worked = verdict.node is not None  # the closing audit's round changes no file
        failed = not overruled.accepted if overruled else not verdict.passed
        can_roll_back = worked and failed and session.live and state.status != "verified"
        yield Standing(overruled, rollbacks.get(number) if worked else None, offer, can_roll_back, lapsed)


def rollback_words(event: FilesRolledBack) -> tuple[str, str]:
    """What was done, and what was not."""
    if event.tree is None:
        return "", "\n".join(event.conflicts)
    paths = one_line(", ".join(change.path for change in event.changes), 160)
    done = f"You rolled this round back: {count(event.changed, 'file')} changed" + (f" ({paths})." if paths else ".")
    lead = f"{count(len(event.conflicts), 'conflict')}, left untouched:"
    return done, "\n".join([lead, *event.conflicts]) if event.conflicts else ""


def _offer(state: State, seq: int, verdict: Verdict) -> Offer | None:
    if verdict.node is None:
        return "accept" if state.closing_failed and not verdict.passed else None
    node = state.plan.nodes.get(verdict.node)
    if not node or node.verdict_seq != seq or state.plan.status(node.id) in ("dropped", "blocked"):
        return None
    return "reject" if node.status in DONE else "accept"
