"""What a text in the message box can be sent as."""

from typing import Literal

from workbench.client import Run
from workbench.client.lasting import agenda
from workbench.core.commands import ChangeDesk, Constrain, message
from workbench.core.desk import Item
from workbench.core.imported import why_not_steered
from workbench.core.state import State
from workbench.ui.session import RunSession

Mode = Literal["answer", "standing", "once", "constraint", "event", "letter", "follow_up"]
MODES: dict[Mode, tuple[str, str, str]] = {  # its name, its button, and what it does
    "answer": ("The answer", "Answer", "The manager gets it, and the run goes on."),
    "standing": ("Standing guidance", "Send", "In every model call until you withdraw it."),
    "once": ("Guidance, once", "Send", "In the next model call only."),
    "constraint": ("A constraint", "Add", "Audits hold the work to it. It cannot be withdrawn."),
    "event": ("A wake event", "Send event", "Wakes it. It is read as untrusted data, not as guidance."),
    "letter": ("To its inbox", "Send message", "Kept on its desk, and wakes it as an event. It is not guidance."),
    "follow_up": ("A follow-up", "Follow up", ""),
}


def modes_of(state: State, conversing: bool) -> list[Mode]:
    guiding: list[Mode] = ["standing", "once", "constraint"]
    if conversing:
        guiding = ["letter", *guiding, "event"]
    elif state.is_long_lived:
        guiding = [*guiding, "event", "letter"]
    return ["follow_up"] if state.ended else ["answer", *guiding] if state.question else guiding


def invitation(session: RunSession, mode: Mode) -> str:
    if not session.live:
        return "This is the past. Return to live to write to the run."
    if why := why_not_steered(session.state):
        return why
    if session.state.status == "claimed":
        return "Ask for more…"
    if session.state.ended:
        return "Ask for more. The run goes on from what is verified…"
    if session.state.question:
        return "Answer the manager…"
    if mode == "letter":
        return "Write to its inbox…"
    if session.state.status == "sleeping":
        return "Guide it for when it wakes, or wake it with an event…"
    return "Guide the run. This answers no gate…" if session.state.gate else "Guide the run. Its next call hears it…"


def _write_letter(run: Run, text: str) -> None:
    """Who replies has read what came before."""
    letter = Item(drawer="inbox", title=" ".join(text.split("\n")[0].split())[:60], text=text)
    unread = tuple(item.id for item in run.state().desk.values() if item.drawer == "outbox" and not item.read)
    agenda.send(run, ChangeDesk(put=(letter,), mark_read=unread))


def deliver(mode: Mode, text: str, interrupt: bool, run: Run) -> None:
    match mode:
        case "answer":
            run.answer(text)
        case "follow_up":
            run.follow_up(text)
        case "event":
            run.wake(text)
        case "letter":
            _write_letter(run, message(text, "message"))
        case "constraint":
            run.send(Constrain(text=text))
        case "standing" | "once":
            run.say(text, once=mode == "once", interrupt=interrupt)
