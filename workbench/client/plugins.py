"""Which plugins there are, and turning them on and off."""

from workbench.client.workbench import Workbench
from workbench.extensions.loading import Plugin, load_plugins, require_installed
from workbench.store.settings import change_setting


def list_plugins(workbench: Workbench) -> list[Plugin]:
    return load_plugins(workbench.settings(), all_too=True)


def set_enabled(workbench: Workbench, name: str, enabled: bool) -> None:
    """A run takes it up when it next starts or resumes. One that is gone can be turned off, which lifts its guard."""
    workbench.link.refuse_agents()
    if enabled:
        require_installed([name], load_plugins(workbench.settings(), {name: False}))
    change_setting(workbench.home, ("plugins", name, "enabled"), enabled)
