"""The WORKBENCH_ variables that are settings. Any other is somebody else's business."""

import difflib
from collections.abc import Mapping

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource

from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.store.settings.keys import KEYS, variable_name
from workbench.store.settings.models import Settings
from workbench.store.settings.paths import KeyPath, dotted
from workbench.store.settings.problems import explain

_PREFIX = "WORKBENCH_"
_BY_VARIABLE = {variable_name(key.path): key for key in KEYS if "*" not in key.name}


class Environment:
    def __init__(self, environ: Mapping[str, str], schema: type[BaseSettings]) -> None:
        self.notes: list[str] = []
        self._names: dict[KeyPath, str] = {}
        for name in sorted(environ):
            if name.upper().startswith(_PREFIX) and environ[name].strip():
                self._take(name)
        # Given by hand, since a window's environment is the login shell's and not its own.
        source = EnvSettingsSource(schema, env_prefix="", env_nested_delimiter="__")
        source.env_vars = {"__".join(path): environ[name] for path, name in self._names.items()}
        try:
            self.settings = Settings.model_validate(source())
        except ValidationError as error:
            raise BadInput(explain(error, self.where)) from None

    def where(self, place: tuple[str | int, ...]) -> str:
        return self._names.get(tuple(name for name in place if isinstance(name, str)), "The environment")

    def _take(self, name: str) -> None:
        plain = name.upper().replace("__", "_")
        if (key := _BY_VARIABLE.get(plain)) and key.variable:
            self._names[key.path] = name
        elif key:
            self.notes.append(
                f"{name} is not used: the service and live runs outlast this shell, and read `{dotted(key.path)}` "
                "from your settings file. `workbench settings set` saves it there."
            )
        else:
            names = [each.removeprefix(_PREFIX) for each, key in _BY_VARIABLE.items() if key.variable]
            if close := difflib.get_close_matches(plain.removeprefix(_PREFIX), names, 1, 0.8):
                self.notes.append(f"{one_line(name)} is not a setting. Did you mean {_PREFIX}{close[0]}?")
