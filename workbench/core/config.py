"""What a run was asked to do, and with what."""

from typing import Literal

from pydantic import Field

from workbench.core.abilities import Agent
from workbench.core.agenda import Standing, Triggers
from workbench.core.breakpoints import Breakpoint
from workbench.core.frozen import Frozen
from workbench.core.messages import Role
from workbench.core.money import Price, format_usd
from workbench.core.policy.rules import Rule
from workbench.core.text import duration

Provider = Literal["anthropic", "openai", "openai-chat", "scripted", "plugin", "agent"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Autonomy = Literal["ask", "guarded", "full"]
Workflow = Literal["audited", "linear"]
Review = Literal["plan", "contract", "verdict", "result"]

KEY_VARIABLES: dict[Provider, str] = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "openai-chat": "OPENAI_API_KEY",
}

BRAVE_KEY = "BRAVE_API_KEY"
SEARCHING_PROVIDERS: tuple[Provider, ...] = ("anthropic", "openai")

# Left out of snapshots. Views show the live ones, except for the tool caches, which rebuild themselves.
TOOL_CACHES = ("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache")
REBUILDABLE = (".venv", "venv", "node_modules", "target", ".tox", ".nox", ".gradle", ".next", *TOOL_CACHES)

NO_ROUND_LIMIT = 10**9


class ModelChoice(Frozen):
    provider: Provider
    name: str
    base_url: str | None = None
    effort: Effort | None = None
    price: Price | None = None  # None: unknown, which is not free
    context_window: int | None = None
    max_output_tokens: int = 16_000
    agent: Agent | None = None  # with the provider "agent"

    @property
    def priced(self) -> bool:
        """Whether a money cap can be kept."""
        if self.price is None:
            return bool(self.agent and self.agent.abilities.cost)
        return not self.agent or self.agent.abilities.tokens

    @property
    def id(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def has_wire(self) -> bool:
        """Whether we speak to its server ourselves, with a key."""
        return self.provider in KEY_VARIABLES

    @property
    def label(self) -> str:
        return f"{self.id} (a script, not a real model)" if self.provider == "scripted" else self.id


class Models(Frozen):
    manager: ModelChoice
    executor: ModelChoice
    auditor: ModelChoice
    fallback: ModelChoice | None = None  # stands in while a provider keeps failing
    stronger: ModelChoice | None = None  # takes over from an executor that is stuck

    def of(self, role: Role) -> ModelChoice:
        return {"manager": self.manager, "executor": self.executor, "auditor": self.auditor}[role]

    def all(self) -> tuple[ModelChoice, ...]:
        return tuple(filter(None, (self.manager, self.executor, self.auditor, self.fallback, self.stronger)))


class Limits(Frozen):
    max_rounds: int = 25
    max_tokens: int | None = None
    max_nano_usd: int | None = None
    max_seconds: float | None = None  # of working time: model calls, commands and checks
    manager_seconds: float = 300
    executor_seconds: float = 1800
    auditor_seconds: float = 300
    command_seconds: float = 600  # when a call names no time-out
    check_seconds: float = 1800

    @property
    def round_cap(self) -> int | None:
        return None if self.max_rounds >= NO_ROUND_LIMIT else self.max_rounds

    def in_words(self) -> str:
        caps = [f"{self.max_rounds} rounds" if self.round_cap else "any number of rounds"]
        caps += [format_usd(self.max_nano_usd)] if self.max_nano_usd is not None else []
        caps += [f"{self.max_tokens:,} tokens"] if self.max_tokens is not None else []
        caps += [f"{duration(self.max_seconds)} of work"] if self.max_seconds is not None else []
        return ", ".join(caps)

    def turn_seconds(self, role: Role) -> float:
        seconds = {"manager": self.manager_seconds, "executor": self.executor_seconds, "auditor": self.auditor_seconds}
        return seconds[role]


class SandboxConfig(Frozen):
    enabled: bool = True
    network: bool = True
    writable: tuple[str, ...] = ()  # real paths of extra folders that the executor may write
    workdir: str | None = None  # where the roles see the workspace, such as /app; they then have a /logs too
    hidden: tuple[str, ...] = ()  # real paths that no role sees


class TrialOf(Frozen):
    """Marks a run as measured: it has none of the person's memory, MCP servers or skills, and teaches nothing."""

    experiment: str
    place: int = 0  # among its trials
    task: str
    repeat: int = 1


class Pool(Frozen):
    """Money that several runs share. Giving one of them a new money cap takes it out."""

    id: str
    nano_usd: int
    through_round: int | None = None


class McpFile(Frozen):
    """Its contents may hold secrets, so they stay in it."""

    path: str
    digest: str  # of its servers when the run began


class Search(Frozen):
    service: Literal["provider", "searxng", "brave"]  # "provider": that of the executor's model
    url: str | None = None


class RunConfig(Frozen):
    goal: str
    workspace: str  # a real path
    models: Models
    workflow: Workflow = "audited"
    constraints: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # the person's: each must exit 0 for the run to be verified
    autonomy: Autonomy = "guarded"
    reviews: tuple[Review, ...] = ()  # gates on the work itself, whatever the autonomy
    away_seconds: float | None = None  # after which an unanswered gate is deferred
    rules: tuple[Rule, ...] = ()  # the run's own
    protect: tuple[str, ...] = ()  # globs of files that the agent must not change
    copy_of: str | None = None  # the person's folder, when the workspace is a copy of it
    former: tuple[str, ...] = ()  # the folders of a fork's ancestors, whose paths now mean its own
    breakpoints: tuple[Breakpoint, ...] = ()
    prompts: dict[Role, str] = Field(default_factory=dict)  # in place of a role's usual instructions
    mcp_files: tuple[McpFile, ...] = ()
    search: Search | None = None
    pool: Pool | None = None
    trial: TrialOf | None = None
    standing: Standing | None = None
    simulated: bool = False  # its times are those of a virtual clock
    triggers: Triggers = Field(default_factory=Triggers)
    zone: str = "UTC"  # the person's time zone
    plugins: dict[str, bool] = Field(default_factory=dict)  # on or off for this run, whatever the settings say
    limits: Limits = Field(default_factory=Limits)
    sandbox: SandboxConfig = Field(default_factory=SandboxConfig)
    rebuildable: tuple[str, ...] = REBUILDABLE  # folder names, at any depth
    environment: dict[str, str] = Field(default_factory=dict)  # for commands; holds no secret

    @property
    def project(self) -> str:
        """The person's own folder, whose rules apply."""
        return self.copy_of or self.workspace

    @property
    def workdir(self) -> str:
        """The workspace's path, as the roles see it."""
        return self.sandbox.workdir or self.workspace

    @property
    def soft_caps(self) -> bool:
        """Nothing can be reserved for an agent's calls, so a cap is noticed only once it has been reached."""
        return any(model.agent for model in self.models.all())

    @property
    def scripted(self) -> bool:
        return any(model.provider == "scripted" for model in self.models.all())
