"""Asks for the reason to overrule a verdict."""

from PySide6.QtWidgets import QWidget

from workbench.core.commands import Overrule
from workbench.core.errors import BadInput
from workbench.core.verdicts import Verdict
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.widgets.form import AskText

_ACCEPT = "It will read “Accepted by you”, never “Verified”. It adds no fact, and the closing audit sees your reason."
_REJECT = "Its facts are withdrawn, and the run cannot finish until it is done again. The manager sees your reason."
_CLOSING = "The result will read “Accepted by you, not verified”, with your reason."


def ask_to_overrule(hub: Hub, parent: QWidget, session: RunSession, seq: int, verdict: Verdict, accept: bool) -> None:
    run, key = session.run, verdict.node

    def send(reason: str) -> None:
        node = run.state().plan.nodes.get(key or "")
        if node and node.verdict_seq != seq:
            raise BadInput(f"{key} has a newer verdict by now. Look at that one first.")
        run.send(Overrule(node=key, reason=reason, accept=accept))

    verb = "Accept" if accept else "Reject"
    dialog = AskText(
        hub, parent, f"{verb} the work on {key}" if key else "Overrule the closing audit", verb, "Reason", send
    )
    if key is None:
        dialog.ask(verdict.title, _CLOSING, "This ends the run.")
        return

    def caution() -> str:
        node = session.state.plan.nodes.get(key)
        return f"It interrupts the contract in progress, for {key}." if node and node.status == "active" else ""

    dialog.ask(verdict.title, _ACCEPT if accept else _REJECT, caution())
    dialog.follow(session.changed, caution)
