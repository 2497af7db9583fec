"""The person wakes a run, and changes its agenda or its desk."""

from workbench.core import budget
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.calling.desk_tools import entry, removal
from workbench.core.deciding import linear, waking
from workbench.core.errors import BadInput
from workbench.core.state import State


def wake(state: State, command: c.WakeUp) -> list[e.Event]:
    linear.refuse(state, "manager to wake")
    if command.text is not None:
        return [e.WakeReceived(source=command.source, text=c.message(command.text, "event's text"))]
    if state.status != "sleeping":
        raise BadInput("The run is not asleep.")
    return [waking.woke_up(state, "the person")]


def reschedule(state: State, command: c.Reschedule) -> list[e.Event]:
    if not state.agenda.sleep or state.agenda.asleep_since is None:
        raise BadInput("The run is not asleep.")
    return [e.SleepPlanned(sleep=state.agenda.sleep.model_copy(update={"until": command.until}))]


def set_agenda(state: State, command: c.SetAgenda) -> list[e.Event]:
    linear.refuse(state, "manager to wake")
    config = state.config
    if command.standing and not config.standing:
        raise BadInput("Only a standing run has budgets for each period.")
    standing = command.standing or config.standing
    if standing and standing.max_nano_usd is not None:
        budget.require_prices(config.models)
    changed = e.AgendaChanged(triggers=command.triggers or config.triggers, standing=standing)
    lifted = [e.RunResumed()] if command.standing and state.hold and state.hold.limit == "period" else []
    return [] if (changed.triggers, standing) == (config.triggers, config.standing) else [changed, *lifted]


def change_desk(state: State, command: c.ChangeDesk) -> list[e.Event]:
    """The person's own entries. A message in the inbox is a wake event too."""
    events: list[e.Event] = [removal(state, drawer, item_id) for drawer, item_id in dict.fromkeys(command.remove)]
    for item in filter(None, (state.desk.get(f"outbox/{item_id}") for item_id in command.mark_read)):
        events += [] if item.read or command.remove else [e.DeskChanged(item=item.model_copy(update={"read": True}))]
    for place, item in enumerate(command.put):
        if item.drawer == "outbox":
            raise BadInput("The outbox is the agent's. Write into its inbox.")
        events.append(put := entry(state, item.model_copy(update={"by_person": True}), place))
        if item.drawer == "inbox":
            text = put.item.text if put.item.text.startswith(put.item.title) else f"{put.item.title}\n{put.item.text}"
            events.append(e.WakeReceived(source="message", text=text.strip()))
    return events
