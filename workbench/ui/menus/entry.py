"""One line of a menu."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.ui.hub import Hub
    from workbench.ui.session import RunSession


def always(_: Hub) -> bool:
    return True


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    keys: str = ""
    icon: str = ""
    hint: str = ""
    enabled: Callable[[Hub], bool] = always
    checkable: bool = False


Menu = tuple[tuple[Entry, ...], ...]  # a line parts the groups


def of_run(test: Callable[[RunSession], object]) -> Callable[[Hub], bool]:
    return lambda hub: bool(hub.session and test(hub.session))


def of_live_run(test: Callable[[RunSession], object]) -> Callable[[Hub], bool]:
    """Neither the past nor an imported run can be steered."""
    return of_run(lambda session: session.live and not session.state.imported and test(session))


ANY_RUN = of_run(lambda _: True)
OWN_RUN = of_run(lambda session: not session.present.state.imported)
WITH_FILES = of_run(lambda session: not session.present.state.foreign_record)
UNFINISHED = of_live_run(lambda session: not session.summary.ended)
