"""The user's settings file and a project's. Neither ever holds a key.

`layers` puts them in order under the environment. It loads pydantic-settings, so only what starts a run imports it.
"""

from workbench.store.settings.editing import change_setting
from workbench.store.settings.files import PROJECT_FILE, load_settings, settings_or_defaults
from workbench.store.settings.models import (
    HookSettings,
    PluginSettings,
    ProjectSettings,
    RuleLists,
    SearchService,
    SearchSettings,
    Settings,
)

__all__ = [
    "PROJECT_FILE",
    "HookSettings",
    "PluginSettings",
    "ProjectSettings",
    "RuleLists",
    "SearchService",
    "SearchSettings",
    "Settings",
    "change_setting",
    "load_settings",
    "settings_or_defaults",
]
