"""What the engine needs from a run's plugins. None of these raises for a plugin's fault."""

from collections.abc import Sequence
from typing import Protocol

from workbench.core.events import CallGuarded, Event, PluginsLoaded
from workbench.core.messages import Role
from workbench.core.results import CheckResult
from workbench.core.state import PendingCall, State


class Extensions(Protocol):
    def news(self, known: PluginsLoaded) -> Sequence[Event]:
        """Which plugins there are, if not these, and what has failed in the background."""

    async def guard(self, role: Role, pending: PendingCall) -> CallGuarded | None: ...

    async def verify(self, check: str, tree: str) -> CheckResult: ...

    async def round_verified(self, state: State) -> Sequence[str]:
        """What each plugin has to say."""
