"""What plugins did. The fold needs none of them, so a run opens without its plugins."""

from typing import Literal

from workbench.core.events.base import Event, FilesEvent
from workbench.core.messages import Json


class PluginsLoaded(Event):
    kind = "plugins_loaded"
    names: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()  # of those; and any that guarded this run, and is now broken or gone
    recorders: tuple[str, ...] = ()  # that hear of verified rounds
    problems: tuple[str, ...] = ()


class PluginFailed(Event):
    kind = "plugin_failed"
    plugin: str
    message: str


class CallGuarded(Event):
    kind = "call_guarded"
    index: int
    effect: Literal["allow", "ask", "deny"] | None = None
    why: str = ""
    arguments: Json | None = None  # in place of the call's own


class RoundRecorded(FilesEvent):
    """Plugins have heard of a verified round. The changes are theirs."""

    kind = "round_recorded"
    notes: tuple[str, ...] = ()
