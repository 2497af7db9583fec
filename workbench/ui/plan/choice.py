"""The node that is chosen in the tree. The session carries it, so that any action can ask for it."""

from workbench.core.deciding.linear import is_linear
from workbench.core.plan import Node
from workbench.ui.session import RunSession

_PROPERTY = "chosen_node"


def choose_node(session: RunSession, node_id: str | None) -> None:
    session.setProperty(_PROPERTY, node_id or "")


def chosen_node(session: RunSession) -> Node | None:
    return session.state.plan.nodes.get(session.property(_PROPERTY) or "")


def editable(session: RunSession) -> bool:
    return session.live and not session.state.ended and not is_linear(session.state)
