"""The settings in force: the environment over the project's file over the user's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from workbench.store.home import Home
from workbench.store.settings.environment import Environment
from workbench.store.settings.files import PROJECT_FILE, SettingsFile
from workbench.store.settings.keys import ADDED_UP, HOME_WIDE
from workbench.store.settings.models import SLOTS, Settings
from workbench.store.settings.paths import KeyPath, Leaves, dotted, leaves, tables
from workbench.store.settings.trust import Vetted, given, vet

Source = Literal["flag", "environment", "project", "user", "default"]


class Origin(NamedTuple):
    source: Source
    where: str  # the variable, or the file and line


class Layer(NamedTuple):
    source: Source
    values: Leaves
    where: Callable[[KeyPath], str]


class _Layered(BaseSettings, Settings):
    model_config = SettingsConfigDict(enable_decoding=False, case_sensitive=True, validate_default=False)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The first wins."""
        return tuple(InitSettingsSource(settings_cls, tables(layer.values)) for layer in init_settings()["layers"])


@dataclass(frozen=True)
class Effective:
    settings: Settings
    layers: tuple[Layer, ...]  # the strongest first
    project: Vetted
    stray_variables: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        """What was asked for and is not in force, and why."""
        return [*self.project.notes(), *self.stray_variables]

    @property
    def notes_for_a_run(self) -> list[str]:
        """A run's own log tells of the rules that were left out."""
        others = tuple(each for each in self.project.untrusted if each.path[0] != "rules")
        return [*replace(self.project, untrusted=others).notes(), *self.stray_variables]

    def origins(self, path: KeyPath) -> list[Origin]:
        """More than one only for a list that adds up."""
        found = [Origin(layer.source, layer.where(path)) for layer in self.layers if path in layer.values]
        return (found if path[0] in ADDED_UP else found[:1]) or [Origin("default", "")]

    def keys_from(self, *sources: Source) -> list[str]:
        """Those that bear on a new run, and whose value comes from one of these."""
        paths = dict.fromkeys(path for layer in self.layers if layer.source in sources for path in layer.values)
        usual = (*HOME_WIDE, "rules", "providers", "prices", "plugins", "search") if "user" in sources else ()
        return [
            dotted(path)
            for path in paths
            if path[0] not in usual and any(origin.source in sources for origin in self.origins(path))
        ]

    def is_set(self, *path: str) -> bool:
        return any(path in layer.values for layer in self.layers)

    @cached_property
    def values(self) -> Leaves:
        return leaves(self.settings.model_dump(mode="json", warnings=False))


def effective(
    home: Home, environ: Mapping[str, str], project: Path | None = None, named: Mapping[str, str] | None = None
) -> Effective:
    """`named`: the models that the caller has chosen, by role, with "" for the main one."""
    user, variables = SettingsFile(home.settings), Environment(environ, _Layered)
    vetted = vet(SettingsFile(project / PROJECT_FILE), user.settings) if project else Vetted()
    flags: Leaves = {(*filter(None, [slot]), "model"): name for slot, name in (named or {}).items()}
    layers = [Layer("user", given(user.settings), user.where)]
    for layer in (
        Layer("project", vetted.values, vetted.where),
        Layer("environment", given(variables.settings), variables.where),
        Layer("flag", flags, lambda _: ""),
    ):
        stale = _stale(
            {path: value for lower in reversed(layers) for path, value in lower.values.items()}, layer.values
        )
        kept = ({path: value for path, value in lower.values.items() if path not in stale} for lower in layers)
        layers = [layer, *(lower._replace(values=values) for lower, values in zip(layers, kept, strict=True))]
    arguments: dict[str, Any] = {"layers": [Layer("flag", _sums(layers), str), *layers]}
    return Effective(_Layered(**arguments), tuple(layers), vetted, tuple(variables.notes))


def _sums(layers: list[Layer]) -> Leaves:
    sums: Leaves = {}
    for layer in reversed(layers):
        for path, items in layer.values.items():
            if path[0] in ADDED_UP:
                sums[path] = list(dict.fromkeys((*sums.get(path, ()), *items)))
    return sums


def _stale(lower: Leaves, upper: Leaves) -> set[KeyPath]:
    """A price belongs to its model, and a server to its provider, whose key must not go to another's."""
    stale: set[KeyPath] = set()
    for slot in ((), *((name,) for name in SLOTS)):
        own, new = _model(lower, slot), _model(upper, slot)
        names = ["model", "agent"] if new else []
        old, new = own or _model(lower, ()), new or own or _model(upper, ())
        if old and new and old != new:
            names += ["price", "context_window", "max_output_tokens"]
            names += ["base_url"] if _maker(old) != _maker(new) else []
        stale |= {(*slot, name) for name in names}
    return stale


def _model(values: Leaves, slot: KeyPath) -> str | None:
    agent = values.get((*slot, "agent"))
    return f"agent:{agent}" if agent else values.get((*slot, "model"))


def _maker(model: str) -> list[str]:
    return model.lower().split(":")[: 2 if model.startswith("agent:") else 1]
