"""Which plugins there are, and turning them on and off."""

from collections.abc import Sequence

from workbench.api.hooks import Panel
from workbench.client.workbench import Workbench
from workbench.extensions.loading import Plugin, load_plugins, offered, require_installed
from workbench.store.settings import change_setting


def list_plugins(workbench: Workbench) -> list[Plugin]:
    return load_plugins(workbench.settings(), all_too=True)


def list_panels(workbench: Workbench) -> tuple[list[tuple[str, Panel]], list[str]]:
    """Each with its plugin's name, and why any plugin that is on was skipped."""
    plugins, panels = load_plugins(workbench.settings()), []
    for plugin, found in offered(plugins, "panels"):
        if isinstance(found, Sequence) and all(
            isinstance(each, Panel) and isinstance(each.title, str) for each in found
        ):
            panels += [(plugin.name, panel) for panel in found]
        else:
            plugin.problem = "Its workbench_panels must return a list of Panel."
    return panels, [
        f"The plugin {each.name} is skipped. {each.problem}" for each in plugins if each.problem and each.enabled
    ]


def set_enabled(workbench: Workbench, name: str, enabled: bool) -> None:
    """A run takes it up when it next starts or resumes. One that is gone can be turned off, which lifts its guard."""
    workbench.link.refuse_agents()
    if enabled:
        require_installed([name], load_plugins(workbench.settings(), {name: False}))
    change_setting(workbench.home, ("plugins", name, "enabled"), enabled)
