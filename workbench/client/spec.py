"""What a person asks for, checked and completed into a run's configuration."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.client.breakpoints import with_breakpoints
from workbench.client.models import ModelSpec, require_prices, resolve_models
from workbench.client.scheduling import checked_standing, checked_triggers, time_zone
from workbench.core import linear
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
from workbench.core.errors import BadInput
from workbench.core.policy.addresses import host_of
from workbench.core.policy.protect import check_glob
from workbench.core.policy.rules import Rule, check_pattern
from workbench.store.home import Home
from workbench.store.settings import Settings
from workbench.tools.mcp.sources import pinned
from workbench.workspace.environment import recordable

__all__ = ["ModelSpec", "RunSpec", "build_config", "workspace_folder"]


@dataclass(frozen=True)
class RunSpec:
    goal: str
    workspace: str | Path
    model: ModelSpec | str
    manager: ModelSpec | None = None  # what a role leaves out comes from `model`
    executor: ModelSpec | None = None
    auditor: ModelSpec | None = None
    fallback: ModelSpec | None = None
    stronger: ModelSpec | None = None  # takes over from an executor that is stuck
    workflow: Workflow = "audited"
    constraints: Sequence[str] = ()
    checks: Sequence[str] = ()
    autonomy: Autonomy = "guarded"
    reviews: Sequence[Review] = ()
    away_seconds: float | None = None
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
    copy: bool | str | Path = False  # work in a copy: beside the workspace, or in this new folder
    limits: Limits = field(default_factory=Limits)
    sandbox: bool = True
    network: bool = True
    writable: Sequence[str | Path] = ()
    rebuildable: Sequence[str] = REBUILDABLE
    workdir: str | None = None  # where the roles see the workspace, such as /app
    hidden: Sequence[str | Path] = ()  # from every role
    variables: Mapping[str, str] = field(default_factory=dict)  # for commands, over the caller's; they are recorded
    pool: Pool | None = None
    trial: TrialOf | None = None


def build_config(spec: RunSpec, home: Home, settings: Settings, environ: Mapping[str, str]) -> RunConfig:
    goal, workspace = message(spec.goal, "goal"), workspace_folder(spec.workspace, home)
    main = ModelSpec(spec.model) if isinstance(spec.model, str) else spec.model
    roles = {"manager": spec.manager, "executor": spec.executor, "auditor": spec.auditor, "fallback": spec.fallback}
    models = resolve_models(main, {**roles, "stronger": spec.stronger}, settings, environ)
    for name, value in spec.limits:
        if value is not None and value <= 0:
            raise BadInput(f"The limit {name.replace('nano_', '').replace('_', '-')} must be above zero.")
    capped = spec.limits.max_nano_usd or spec.pool or (spec.standing and spec.standing.max_nano_usd)
    require_prices(models, bool(capped), settings)
    unlimited = spec.standing and "max_rounds" not in spec.limits.model_fields_set
    if not spec.sandbox and not spec.network:
        raise BadInput("The network cannot be turned off without the sandbox.")
    if not spec.sandbox and (spec.workdir or spec.hidden):
        raise BadInput("Folders cannot be mapped or hidden without the sandbox.")
    for name in spec.rebuildable:
        if not name or "/" in name or name in (".", "..", ".git"):
            raise BadInput(f"{name!r} cannot be a rebuildable folder. Give a plain name, such as node_modules.")
    config = RunConfig(
        goal=goal,
        workspace=str(workspace),
        models=models,
        workflow=spec.workflow,
        constraints=tuple(dict.fromkeys(message(text, "constraint") for text in spec.constraints)),
        checks=tuple(dict.fromkeys(message(text, "check") for text in spec.checks)),
        autonomy=spec.autonomy,
        reviews=tuple(dict.fromkeys(spec.reviews)),
        away_seconds=spec.away_seconds or None,
        rules=tuple(
            dict.fromkeys(Rule(effect=rule.effect, pattern=check_pattern(rule.pattern)) for rule in spec.rules)
        ),
        protect=tuple(dict.fromkeys(check_glob(glob, str(workspace)) for glob in spec.protect)),
        plugins=dict(spec.plugins),
        mcp_files=tuple(dict.fromkeys(map(pinned, spec.mcp_files))),
        search=_search(settings, models.executor),
        standing=spec.standing and checked_standing(spec.standing),
        triggers=checked_triggers(spec.schedules, spec.watch, spec.after_runs, str(workspace)),
        zone=time_zone(spec.time_zone, environ),
        limits=spec.limits.model_copy(update={"max_rounds": NO_ROUND_LIMIT}) if unlimited else spec.limits,
        sandbox=SandboxConfig(
            enabled=spec.sandbox,
            network=spec.network,
            writable=tuple(str(_writable(folder, home)) for folder in spec.writable),
            workdir=spec.workdir,
            hidden=tuple(dict.fromkeys(map(os.path.realpath, spec.hidden))),
        ),
        pool=spec.pool,
        trial=spec.trial,
        # Only what snapshots hold can be compared.
        rebuildable=tuple(
            name
            for name in spec.rebuildable
            if not any(name in glob.split("/") for glob in spec.protect if glob[:1] != "!")
        ),
        environment=recordable(environ) | dict(spec.variables),
    )
    return with_breakpoints(linear.fitted(config), tuple(spec.breakpoints))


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
        folder = Path(os.path.expanduser(given)).resolve(strict=True)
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
