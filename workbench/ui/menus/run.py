"""The Run menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.ui.menus.entry import ANY_RUN, UNFINISHED, Entry, Menu, of_live_run

if TYPE_CHECKING:
    from workbench.ui.session import RunSession


def _can_continue(session: RunSession) -> bool:
    summary = session.summary
    if summary.reason in ("question", "budget") or summary.behind:  # these need more than a nod
        return False
    return (summary.status == "waiting" and summary.reason != "gate") or session.state.pausing


_LIVE = of_live_run(lambda _: True)
_PAUSABLE = of_live_run(
    lambda session: (session.summary.going or session.summary.status == "sleeping") and not session.state.pausing
)
_SLEEPING = of_live_run(lambda session: session.summary.status == "sleeping")
_HAS_TIMER = of_live_run(lambda session: session.state.agenda.asleep_since is not None)  # also while it is paused

MENU: Menu = (
    (
        Entry("continue", "Continue", "F5", "play", "Let the run go on", of_live_run(_can_continue)),
        Entry("pause", "Pause", "Ctrl+.", "pause", "Wait before the next action", _PAUSABLE),
        Entry("stop", "Stop…", "Shift+F5", "stop", "End the run and all its processes", UNFINISHED),
    ),
    (
        Entry("gate", "Go to the gate", "Ctrl+G", enabled=of_live_run(lambda session: session.state.open_gates)),
        Entry("message", "Write to the run", "Ctrl+L", enabled=_LIVE),
        Entry("controls", "Controls…", "Ctrl+R", "shield", "Autonomy, reviews, rules and caps", _LIVE),
    ),
    (
        Entry("wake", "Wake now", "Ctrl+F5", enabled=_SLEEPING),
        Entry("reschedule", "Reschedule…", enabled=_HAS_TIMER),
        Entry("edit_agenda", "Schedules and period budgets…", enabled=UNFINISHED),
    ),
    (
        Entry("agenda", "Agenda", "Ctrl+Shift+A", hint="Who sleeps until when, over all runs"),
        Entry("needs_you", "Inbox", "Ctrl+I", "bell", "What waits for you, over all runs"),
        Entry("next_waiting", "Next run that needs you", "F8", enabled=lambda hub: bool(hub.roster.waiting)),
    ),
    (
        Entry("copy_id", "Copy the run's id", enabled=ANY_RUN),
        Entry("copy_folder", "Copy the folder's path", enabled=ANY_RUN),
        Entry("relocate", "Locate the folder…", hint="After it was renamed, restored or moved", enabled=_LIVE),
    ),
    (Entry("delete", "Delete the run…", enabled=lambda hub: hub.selected is not None),),
)
