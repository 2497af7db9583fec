"""What a settings file may hold. `keys` says what each key means."""

import difflib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, ValidationInfo, field_validator
from pydantic_core import PydanticKnownError

from workbench.core.config import Autonomy, Effort, Provider, Workflow
from workbench.core.frozen import Frozen
from workbench.core.inputs.model_names import SMALLEST_WINDOW
from workbench.core.inputs.typed import ANY_CASE, Rate
from workbench.store.service_settings import MAX_WORKERS
from workbench.store.settings import values as v

SLOTS = ("manager", "executor", "auditor", "fallback", "stronger")
SearchService = Literal["auto", "provider", "searxng", "brave", "off"]


class _Section(Frozen):
    model_config = ConfigDict(extra="forbid")


class ModelSettings(_Section):
    model: Annotated[v.ModelName | None, v.OR_BLANK] = None
    agent: Annotated[v.AgentName | None, v.OR_BLANK] = None
    base_url: Annotated[v.Address | None, v.OR_BLANK] = None
    effort: Annotated[Effort, ANY_CASE] | None = None
    price: v.PriceText | None = None
    context_window: Annotated[v.Count, Field(ge=SMALLEST_WINDOW)] | None = None
    max_output_tokens: Annotated[v.Count, Field(ge=16)] | None = None

    @field_validator("agent")
    @classmethod
    def _not_both(cls, agent: str | None, others: ValidationInfo) -> str | None:
        if agent and others.data.get("model"):
            raise ValueError("Give `model` or `agent`, not both. An agent's model goes after its name: NAME:MODEL")
        return agent

    @property
    def name(self) -> str | None:
        return f"agent:{self.agent}" if self.agent else self.model


class ProviderSettings(_Section):
    base_url: Annotated[v.Address | None, v.OR_BLANK] = None


class PriceSettings(_Section):
    """US dollars per million tokens."""

    input: Rate
    output: Rate
    cached: Rate | None = None
    cache_write: Rate | None = None


class RuleLists(_Section):
    allow: v.Patterns = ()
    ask: v.Patterns = ()
    deny: v.Patterns = ()


class ProjectSettings(_Section):
    """What the user's file records of one project."""

    rules: RuleLists = Field(default_factory=RuleLists)
    trusted: RuleLists | None = None  # the rules of the project's file, as they were when the person trusted it
    trusted_settings: dict[str, Any] = Field(default_factory=dict)  # likewise, its other values, by dotted key


class HookSettings(_Section):
    """A shell command that guards tool calls."""

    command: str = Field(min_length=1)
    tools: str = "*"  # a glob over their names
    timeout: v.Time = 30


def _own_option(name: str) -> str:
    """A misspelt `enabled` would pass for one, and do nothing."""
    if difflib.get_close_matches(name[:100].lower(), ["enabled"], 1, 0.85):
        raise PydanticKnownError("extra_forbidden")
    return name


class PluginSettings(Frozen):
    model_config = ConfigDict(extra="allow")  # the rest is the plugin's own
    __pydantic_extra__: dict[Annotated[str, AfterValidator(_own_option)], Any]

    enabled: v.Switch | None = None


class SearchSettings(_Section):
    service: Annotated[SearchService, ANY_CASE] = "auto"
    url: Annotated[v.Address | None, v.OR_BLANK] = None


class WakeWebhookSettings(_Section):
    enabled: v.Switch = False
    port: Annotated[v.Several, Field(le=65535)] | None = None


class Settings(ModelSettings):
    manager: ModelSettings = Field(default_factory=ModelSettings)
    executor: ModelSettings = Field(default_factory=ModelSettings)
    auditor: ModelSettings = Field(default_factory=ModelSettings)
    fallback: ModelSettings = Field(default_factory=ModelSettings)
    stronger: ModelSettings = Field(default_factory=ModelSettings)
    workflow: Annotated[Workflow, ANY_CASE] = "audited"
    autonomy: Annotated[Autonomy, ANY_CASE] = "guarded"
    reviews: v.Reviews = ()
    away: Annotated[v.Time | None, v.OR_NONE] = None
    checks: v.Checks = ()
    constraints: v.Constraints = ()
    protect: v.Globs = ()
    max_usd: Annotated[v.Money | None, v.OR_NONE] = None
    max_tokens: Annotated[v.Several | None, v.OR_NONE] = None
    max_rounds: v.Several = 25
    max_time: Annotated[v.Time | None, v.OR_NONE] = None
    manager_time: v.Time = 300
    executor_time: v.Time = 1800
    auditor_time: v.Time = 300
    command_time: v.Time = 600
    check_time: v.Time = 1800
    sandbox: v.Switch = True
    network: v.Switch = True
    writable: v.Folders = ()
    rebuildable: v.FolderNames = ()
    capture: v.FolderNames = ()
    work_in_copy: v.Switch = False
    time_zone: v.Zone | None = None
    rules: RuleLists = Field(default_factory=RuleLists)
    search: SearchSettings = Field(default_factory=SearchSettings)
    providers: dict[Annotated[Provider, ANY_CASE], ProviderSettings] = Field(default_factory=dict)
    prices: dict[v.ModelName, PriceSettings] = Field(default_factory=dict)
    plugins: dict[str, PluginSettings] = Field(default_factory=dict)

    daily_usd: Annotated[v.Money | None, v.OR_NONE] = None
    max_workers: v.Several = MAX_WORKERS
    storage_gb: v.Gigabytes = 20
    memory_tokens: v.Count = 1000
    embedding_model: Annotated[str, v.OR_EMPTY] = "Xenova/all-MiniLM-L6-v2"
    wake_webhook: WakeWebhookSettings = Field(default_factory=WakeWebhookSettings)
    hooks: tuple[HookSettings, ...] = ()
    projects: dict[str, ProjectSettings] = Field(default_factory=dict)  # by the folder's real path
    trusted_mcp: dict[str, str] = Field(default_factory=dict)  # by file: the digest of the servers that were trusted
