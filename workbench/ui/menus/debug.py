"""The Debug menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.ui.menus.entry import ANY_RUN, OWN_RUN, WITH_FILES, Entry, Menu, of_live_run, of_run

if TYPE_CHECKING:
    from workbench.ui.session import RunSession


def _is_made(session: RunSession) -> bool:
    from workbench.ui.abilities import is_made

    return is_made(session.state)


def _is_stopped(session: RunSession) -> bool:
    from workbench.core.steering.stepping import is_stopped

    return is_stopped(session.state) and not session.state.ended


def _can_edit(session: RunSession) -> bool:
    action, turn = session.summary.next_action, session.state.turn
    if _is_made(session):
        return False
    return bool(action and turn and action.tool != "verdict" and (action.tool or not turn.steps))


def _has_unseen(session: RunSession) -> bool:
    state = session.state
    return bool(state.hold and state.turn and state.turn.unseen and not state.ended)


_STOPPED = of_live_run(_is_stopped)
_PENDING = of_live_run(lambda session: session.summary.next_action and not _is_made(session))
_CONTRACT = of_run(lambda session: session.state.plan.nodes)
_OWN_PAST = of_run(lambda session: not session.live and not session.present.state.imported)
_IN_A_COPY = of_live_run(lambda session: session.state.config.copy_of)

MENU: Menu = (
    (
        Entry("step_into", "Step into", "F11", "step-into", "Step into: one model call or tool call", _STOPPED),
        Entry("step_over", "Step over", "F10", "step-over", "Step over: one reply and its calls", _STOPPED),
        Entry("step_out", "Step out", "Shift+F11", "step-out", "Step out: the rest of this role's turn", _STOPPED),
        Entry("step_round", "Run to the next round", "Ctrl+F10", "step-round", enabled=_STOPPED),
    ),
    (
        Entry("edit_next", "Edit the next action…", "F4", enabled=of_live_run(_can_edit)),
        Entry("skip_next", "Skip the next action…", "Shift+F4", enabled=_PENDING),
        Entry("replace_result", "Replace a result…", enabled=of_live_run(_has_unseen)),
    ),
    (
        Entry("toggle_breakpoint", "Toggle a breakpoint", "F9", enabled=OWN_RUN),
        Entry("add_breakpoint", "Add a breakpoint…", "Shift+F9", enabled=OWN_RUN),
        Entry(
            "clear_breakpoints",
            "Remove all breakpoints",
            enabled=of_run(lambda session: session.present.state.config.breakpoints),
        ),
    ),
    (
        Entry("fork", "Fork…", "Ctrl+K", "branch", "A new run from this moment, in a folder of its own", WITH_FILES),
        Entry("best_of", "Best of N…", enabled=_CONTRACT),
        Entry("compare", "Compare with another run", "Ctrl+7", enabled=ANY_RUN),
    ),
    (
        Entry("bisect", "Bisect…", "Ctrl+B", enabled=WITH_FILES),
        Entry("replay", "Replay…", enabled=WITH_FILES),
    ),
    (
        Entry("rewind", "Rewind the folder to here…", enabled=_OWN_PAST),
        Entry("apply", "Apply to the original folder…", enabled=_IN_A_COPY),
        Entry("undo_transfer", "Undo a rewind or apply…", enabled=OWN_RUN),
    ),
)
