"""What others' changes to the folder do to the state."""

from workbench.core import events as e
from workbench.core.deciding.sharing import paths_of, protected_base
from workbench.core.frozen import replace
from workbench.core.state import State

_REMEMBERED = 40


def fold_sharing(state: State, event: e.Event) -> State:
    turn = state.turn if state.turn and state.turn.role == "executor" else None
    match event:
        case e.SnapshotTaken() if event.tree:
            paths = [change.path for change in event.changes]
            older = [(path, number) for path, number in state.foreign.items() if path not in paths]
            state = replace(
                state,
                protected_base=protected_base(state, event.cause, event.tree, paths),
                foreign=dict([*older, *((path, state.round) for path in paths)][-_REMEMBERED:]),
                background=event.background,
                tampered=state.tampered if event.cause == "call" else event.tampered,
            )
            if turn and paths:
                unread, untold = (tuple(dict.fromkeys((*known, *paths))) for known in (turn.unread, turn.untold))
                return replace(state, turn=replace(turn, unread=unread, untold=untold))
        case e.ModelRequested() if turn and state.model("executor").agent:
            return replace(state, background=True)  # its process, or one that it started, may write at any time
        case e.ToolStarted() if event.tool == "start_process":
            return replace(state, background=True)
        case e.ToolFinished(tree=None, outcome="ok" | "error" | "timeout" | "unknown") if (
            turn and turn.tools[event.tool]
        ):
            return replace(state, background=True)  # its snapshot failed, so the next one's changes may be its own
        case e.ToolFinished(outcome="denied") if turn and turn.unread and turn.queue[0].call.agent:
            # An agent may read with its shell, which we cannot see. So it is stopped once for each file.
            told = paths_of(state, turn.queue[0])
            return replace(state, turn=replace(turn, unread=tuple(path for path in turn.unread if path not in told)))
        case e.ToolFinished() if turn and turn.unread and event.tool == "read_file":
            read = paths_of(state, next(item for item in turn.queue if item.index == event.index))
            # A write in the same reply was composed before the model saw what this read shows.
            blind = [path for item in turn.queue if item.call.name == "write_file" for path in paths_of(state, item)]
            unread = tuple(path for path in turn.unread if path not in read or path in blind)
            return replace(state, turn=replace(turn, unread=unread))
    return state
