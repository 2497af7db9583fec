"""What plugins' events do to the state."""

from workbench.core import events as e
from workbench.core.frozen import replace
from workbench.core.state import PendingCall, State


def fold_plugins(state: State, event: e.Event) -> State:
    match event:
        case e.PluginsLoaded():
            return replace(state, plugins=event)
        case e.CallGuarded() if state.turn:
            queue = tuple(_guarded(each, event) if each.index == event.index else each for each in state.turn.queue)
            return replace(state, turn=replace(state.turn, queue=queue))
        case e.RoundRecorded():
            # A commit on a side branch changes no check's result, and checks can take minutes.
            in_git = event.changed and all(change.path == ".git" for change in event.changes)
            work = state.work and replace(state.work, recorded=True)
            return replace(state, work=work, stamp=state.stamp - bool(in_git and event.changed == len(event.changes)))
    return state


def _guarded(pending: PendingCall, event: e.CallGuarded) -> PendingCall:
    if event.arguments is None:
        return replace(pending, guarded=event)
    call = pending.call.model_copy(update={"arguments": event.arguments})
    # An approval was for the old arguments.
    return replace(pending, call=call, guarded=event, real_path=None, approved=False, outside=False)
