"""The user's settings file. Changes keep its comments. It never holds a key."""

import os
import tomllib
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from workbench.core.config import Provider
from workbench.core.encoding import decode
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.policy.rules import check_pattern
from workbench.core.schema import explain
from workbench.store.home import Home
from workbench.store.service_settings import MAX_WORKERS


class _Section(Frozen):
    model_config = ConfigDict(extra="forbid")


class ProviderSettings(_Section):
    base_url: str | None = None


class PriceSettings(_Section):
    """US dollars per million tokens."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cached: Decimal | None = Field(None, ge=0)
    cache_write: Decimal | None = Field(None, ge=0)


def _pattern(text: str) -> str:
    try:
        check_pattern(text)
    except BadInput as problem:
        raise ValueError(str(problem)) from problem
    return text


class RuleLists(_Section):
    allow: tuple[Annotated[str, AfterValidator(_pattern)], ...] = ()
    ask: tuple[Annotated[str, AfterValidator(_pattern)], ...] = ()
    deny: tuple[Annotated[str, AfterValidator(_pattern)], ...] = ()


class ProjectFile(_Section):
    """A workspace's own `.workbench.toml`."""

    rules: RuleLists = Field(default_factory=RuleLists)


class ProjectSettings(_Section):
    rules: RuleLists = Field(default_factory=RuleLists)
    trusted: RuleLists | None = None  # the rules of the workspace's file, as they were when the person trusted it


class HookSettings(_Section):
    """A shell command that guards tool calls."""

    command: str = Field(min_length=1)
    tools: str = "*"  # a glob over their names
    timeout: float = Field(30, gt=0)


class PluginSettings(Frozen):
    model_config = ConfigDict(extra="allow")  # the rest is the plugin's own

    enabled: bool | None = None


SearchService = Literal["auto", "provider", "searxng", "brave", "off"]


class SearchSettings(_Section):
    service: SearchService = "auto"  # the provider's own, if the executor's model is on that provider's own server
    url: str | None = None


class WakeWebhookSettings(_Section):
    enabled: bool = False
    port: int | None = Field(None, ge=1, le=65535)


class Settings(_Section):
    model: str | None = None  # for a run that names none
    max_workers: int = Field(MAX_WORKERS, ge=1)
    storage_gb: float = Field(20, gt=0)  # for the snapshots of all runs
    memory_tokens: int = Field(1000, ge=0)  # of a briefing, for what earlier runs left
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"  # with the extra `embeddings`; a name, a folder or ""
    daily_usd: Decimal | None = Field(None, gt=0)  # over all runs
    rules: RuleLists = Field(default_factory=RuleLists)
    hooks: tuple[HookSettings, ...] = ()
    plugins: dict[str, PluginSettings] = Field(default_factory=dict)
    projects: dict[str, ProjectSettings] = Field(default_factory=dict)  # by the folder's real path
    trusted_mcp: dict[str, str] = Field(default_factory=dict)  # by file: the digest of the servers that were trusted
    search: SearchSettings = Field(default_factory=SearchSettings)
    wake_webhook: WakeWebhookSettings = Field(default_factory=WakeWebhookSettings)
    providers: dict[Provider, ProviderSettings] = Field(default_factory=dict)
    prices: dict[str, PriceSettings] = Field(default_factory=dict)  # by "provider:name"


def load_settings(home: Home) -> Settings:
    return _parse(home, _text(home))


def settings_or_defaults(home: Home) -> Settings:
    """For a background process, which has nobody to tell that the file is broken."""
    try:
        return load_settings(home)
    except BadInput:
        return Settings()


def change_setting(home: Home, path: tuple[str, ...], value: object) -> None:
    """Sets one key, such as ("providers", "openai-chat", "base_url"). None removes it."""
    import tomlkit

    text = _text(home)
    _parse(home, text)
    document = tomlkit.parse(text)
    section: dict[str, object] = document
    for depth, name in enumerate(path[:-1], 2):
        inner = section.setdefault(name, tomlkit.table(is_super_table=depth < len(path) or isinstance(value, dict)))
        assert isinstance(inner, dict)
        section = inner
    if value is None:
        section.pop(path[-1], None)
    else:
        section[path[-1]] = value
    text = tomlkit.dumps(document)
    _parse(home, text)
    home.create()
    draft = home.settings.with_suffix(f".{os.getpid()}.tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(home.settings.resolve())


def _text(home: Home) -> str:
    try:
        text = decode(home.settings.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise BadInput(f"Cannot read {home.settings}: {error.strerror}.") from error
    if text is None:
        raise BadInput(f"{home.settings} is not a text file.")
    return text


def _parse(home: Home, text: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{home.settings} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise BadInput(f"{home.settings}: {explain(error)}.") from error
