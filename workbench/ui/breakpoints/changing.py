"""Breakpoints belong to the present, so they are shown and changed wherever the cursor is."""

from collections.abc import Sequence

from workbench.core.breakpoints import Breakpoint
from workbench.core.commands import SetBreakpoints
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession


def points_of(session: RunSession) -> tuple[Breakpoint, ...]:
    return session.present.state.config.breakpoints


def change(hub: Hub, *, add: Sequence[Breakpoint] = (), remove: Sequence[Breakpoint] = ()) -> None:
    if session := hub.session:
        command = SetBreakpoints(add=tuple(add), remove=tuple(remove))
        hub.attempt(lambda: session.run.send(command))


def toggle(hub: Hub, point: Breakpoint) -> None:
    if hub.session and any(each.spec == point.spec for each in points_of(hub.session)):
        change(hub, remove=[point])
    else:
        change(hub, add=[point])
