"""What a person asks for, checked and completed into a run's configuration."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.client.breakpoints import with_breakpoints
from workbench.client.plain import Amount
from workbench.client.starting.models import ModelSpec, require_prices, resolve_models
from workbench.client.starting.scheduling import checked_standing, checked_triggers, time_zone
from workbench.core.agenda import Standing
from workbench.core.commands import message
from workbench.core.config import (
    NO_ROUND_LIMIT,
    REBUILDABLE,
    SEARCHING_PROVIDERS,
    Autonomy,
    Limits,
    ModelChoice,
    Pool,
    Review,
    RunConfig,
    SandboxConfig,
    Search,
    TrialOf,
    Workflow,
)
from workbench.core.deciding import linear
from workbench.core.errors import BadInput
from workbench.core.policy.addresses import host_of
from workbench.core.policy.protect import check_glob
from workbench.core.policy.rules import Rule
from workbench.store.home import Home
from workbench.store.input_files import typed_path
from workbench.store.settings import Settings
from workbench.store.settings.values import folder_name, from_home
from workbench.store.typed_rules import read_pattern
from workbench.tools.mcp.sources import pinned
from workbench.workspace.environment import recordable

__all__ = ["ModelSpec", "RunSpec", "build_config", "workspace_folder"]


@dataclass(frozen=True)
class RunSpec:
    """What is left out comes from the settings. Checks, constraints, globs and folders add to theirs."""

    goal: str
    workspace: str | Path
    model: ModelSpec | str | None = None
    manager: ModelSpec | None = None  # what a role leaves out comes from `model`
    executor: ModelSpec | None = None
    auditor: ModelSpec | None = None
    fallback: ModelSpec | None = None
    stronger: ModelSpec | None = None  # takes over from an executor that is stuck
    workflow: Workflow | None = None
    constraints: Sequence[str] = ()
    checks: Sequence[str] = ()
    autonomy: Autonomy | None = None
    reviews: Sequence[Review] | None = None
    away_seconds: float | None = None  # 0: never
    rules: Sequence[Rule] = ()
    protect: Sequence[str] = ()
    breakpoints: Sequence[str] = ()  # such as "tool:write_file"
    plugins: Mapping[str, bool] = field(default_factory=dict)  # on or off, whatever the settings say
    standing: Standing | None = None  # it then has no limit on rounds for life, unless `limits` names one
    schedules: Sequence[str] = ()
    watch: Sequence[str] = ()
    after_runs: Sequence[str] = ()
    time_zone: str | None = None
    mcp_files: Sequence[str | Path] = ()  # in the format of .mcp.json
    copy: bool | str | Path | None = None  # work in a copy: beside the workspace, or in this new folder
    limits: Limits = field(default_factory=Limits)
    sandbox: bool | None = None
    network: bool | None = None
    writable: Sequence[str | Path] = ()
    rebuildable: Sequence[str] = REBUILDABLE
    capture: Sequence[str] = ()  # folder names to snapshot after all
    workdir: str | None = None  # where the roles see the workspace, such as /app
    hidden: Sequence[str | Path] = ()  # from every role
    variables: Mapping[str, str] = field(default_factory=dict)  # for commands, over the caller's; they are recorded
    pool: Pool | None = None
    trial: TrialOf | None = None
    defaults: bool = True  # False: what is left out is as Workbench ships it, whatever the settings say
    # Short forms of `limits` and `rules`.
    max_usd: Amount | None = None
    max_tokens: Amount | None = None
    max_rounds: Amount | None = None
    max_time: Amount | None = None
    allow: Sequence[str] = ()
    ask: Sequence[str] = ()
    deny: Sequence[str] = ()

    @property
    def main_model(self) -> ModelSpec:
        return ModelSpec(self.model) if isinstance(self.model, str) else self.model or ModelSpec()


def build_config(spec: RunSpec, home: Home, settings: Settings, environ: Mapping[str, str]) -> RunConfig:
    goal, workspace = message(spec.goal, "goal"), workspace_folder(spec.workspace, home)
    roles = {"manager": spec.manager, "executor": spec.executor, "auditor": spec.auditor, "fallback": spec.fallback}
    models = resolve_models(_main_model(spec), {**roles, "stronger": spec.stronger}, settings, environ)
    for name, value in spec.limits:
        if value is not None and value <= 0:
            raise BadInput(f"The limit {name.replace('nano_', '').replace('_', '-')} must be above zero.")
    capped = spec.limits.max_nano_usd or spec.pool or (spec.standing and spec.standing.max_nano_usd)
    require_prices(models, bool(capped), settings)
    unlimited = spec.standing and "max_rounds" not in spec.limits.model_fields_set
    sandbox, network = spec.sandbox is not False, spec.network is not False
    if not sandbox and not network:
        raise BadInput("The network cannot be turned off without the sandbox.")
    if not sandbox and (spec.workdir or spec.hidden):
        raise BadInput("Folders cannot be mapped or hidden without the sandbox.")
    captured = set(map(folder_name, spec.capture))
    config = RunConfig(
        goal=goal,
        workspace=str(workspace),
        models=models,
        workflow=spec.workflow or "audited",
        constraints=tuple(dict.fromkeys(message(text, "constraint") for text in spec.constraints)),
        checks=tuple(dict.fromkeys(message(text, "check") for text in spec.checks)),
        autonomy=spec.autonomy or "guarded",
        reviews=tuple(dict.fromkeys(spec.reviews or ())),
        away_seconds=spec.away_seconds or None,
        rules=tuple(dict.fromkeys(Rule(effect=rule.effect, pattern=read_pattern(rule.pattern)) for rule in spec.rules)),
        protect=tuple(dict.fromkeys(check_glob(from_home(glob), str(workspace)) for glob in spec.protect)),
        plugins=dict(spec.plugins),
        mcp_files=tuple(dict.fromkeys(map(pinned, spec.mcp_files))),
        search=_search(settings, models.executor),
        standing=spec.standing and checked_standing(spec.standing),
        triggers=checked_triggers(spec.schedules, spec.watch, spec.after_runs, str(workspace)),
        zone=time_zone(spec.time_zone, environ),
        limits=spec.limits.model_copy(update={"max_rounds": NO_ROUND_LIMIT}) if unlimited else spec.limits,
        sandbox=SandboxConfig(
            enabled=sandbox,
            network=network,
            writable=tuple(dict.fromkeys(str(_writable(folder, home)) for folder in spec.writable)),
            workdir=spec.workdir,
            hidden=tuple(dict.fromkeys(map(os.path.realpath, spec.hidden))),
        ),
        pool=spec.pool,
        trial=spec.trial,
        # Only what snapshots hold can be compared.
        rebuildable=tuple(
            name
            for name in dict.fromkeys(map(folder_name, spec.rebuildable))
            if name not in captured and not any(name in glob.split("/") for glob in spec.protect if glob[:1] != "!")
        ),
        environment=recordable(environ) | dict(spec.variables),
    )
    return with_breakpoints(linear.fitted(config), tuple(spec.breakpoints))


def _main_model(spec: RunSpec) -> ModelSpec:
    main, each = spec.main_model, [role.name if role else None for role in (spec.manager, spec.executor, spec.auditor)]
    if not main.name and not all(each):
        raise BadInput(
            "Name a model with --model PROVIDER:NAME, such as openai-chat:qwen3 with --base-url, or an agent with "
            "--agent NAME. `workbench settings set model PROVIDER:NAME` keeps one for every run."
        )
    return replace(main, name=main.name or each[0])


def _search(settings: Settings, executor: ModelChoice) -> Search | None:
    service, url = settings.search.service, settings.search.url
    if service == "searxng" or service == "brave":
        if (url or service == "searxng") and not host_of(url or ""):
            raise BadInput("Under [search] in the settings, `url` must be an http(s) address with no password.")
        return Search(service=service, url=url)
    wanted = service == "provider" or (service == "auto" and not executor.base_url)
    return Search(service="provider") if wanted and executor.provider in SEARCHING_PROVIDERS else None


def workspace_folder(given: str | Path, home: Home) -> Path:
    folder = _folder(given, "workspace")
    if Path.home().resolve().is_relative_to(folder):
        raise BadInput(
            f"{folder} cannot be a workspace: it is or holds your home folder, and the agent could change "
            "all of it, credentials too, while every step copied it. Choose a project's folder."
        )
    if home.root.is_relative_to(folder) or folder.is_relative_to(home.root):
        raise BadInput(f"The workspace {folder} overlaps Workbench's own data in {home.root}. Keep the two apart.")
    return folder


def _writable(given: str | Path, home: Home) -> Path:
    folder = _folder(given, "writable folder")
    if folder.is_relative_to(home.root) or folder == folder.parent:
        raise BadInput(f"{folder} cannot be made writable. For work on the whole machine, turn the sandbox off.")
    return folder


def _folder(given: str | Path, what: str) -> Path:
    if not str(given).strip():
        raise BadInput(f"Choose a folder as the {what}.")
    try:
        folder = typed_path(given).resolve(strict=True)
        str(folder).encode()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise BadInput(f"The {what} {given} does not exist.") from error
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(f"The {what} {str(given)!r} cannot be used: {error}") from error
    if not folder.is_dir():
        raise BadInput(f"The {what} {given} is not a folder.")
    if not os.access(folder, os.R_OK | os.X_OK):
        raise BadInput(f"The {what} {given} cannot be read.")
    return folder
