"""Settings that came in a bundle are somebody else's. What they would allow on this machine is set anew."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath

from workbench.agents.registry import backend
from workbench.client.processes.link import Link
from workbench.client.run import Run
from workbench.client.starting.models import ModelSpec, base_url_of, resolve_model
from workbench.core import events as e
from workbench.core.agenda import Triggers
from workbench.core.config import REBUILDABLE, ModelChoice, Models, RunConfig, SandboxConfig, Search
from workbench.core.errors import BadInput
from workbench.core.messages import ROLES
from workbench.core.text import one_line, visible
from workbench.store import keys
from workbench.store.settings import Settings
from workbench.workspace.environment import recordable

NOT_TAKEN = "Not taken from the bundle"
_WORKDIRS = ("/app", "/workspace", "/workdir", "/testbed")  # the workspace must not stand in for, say, /usr


def last_of_bundle(run: Run) -> int | None:
    """The last event that came in the bundle. None for any other run."""
    if not (imported := run.state().imported) or imported.format != e.BUNDLE:
        return None
    return run.log.before(run.state().seq + 1, 1, kinds=[e.RunImported.kind])[0].seq - 1


def is_foreign(run: Run, seq: int) -> bool:
    """Whether the settings after event `seq` came from elsewhere. So did those of a bundle's fork, before it parted."""
    if run.state().imported:
        return True
    later = (record.event for record in run.log.records(seq, kinds=[e.RunForked.kind]))
    return any(isinstance(event, e.RunForked) and event.foreign for event in later)


def require_own(run: Run, verb: str) -> None:
    if imported := run.state().imported:
        mend = " Fork it into a new one." if imported.format == e.BUNDLE else ""
        raise BadInput(f"Run {run.id} was imported, and has no folder here to {verb}.{mend}")


def free_folder(config: RunConfig, link: Link) -> Path:
    """In the person's home folder, since the original is not here for a fork to lie beside."""
    name = re.sub(r"[^\w -]+", "-", PurePath(config.project).name).strip(" -")[:60] or "bundle"
    home = Path(link.environ.get("HOME") or Path.home())
    names = (f"{name}-fork{f'-{number}' if number > 1 else ''}" for number in count(1))
    return next(home / each for each in names if not os.path.lexists(home / each))


def settled(config: RunConfig, folder: Path, link: Link) -> RunConfig:
    """In a folder here, and without what only made sense on the other machine, whoever made the bundle."""
    former = (*config.former, config.workspace)
    return config.model_copy(
        update={
            "workspace": str(folder),
            "former": tuple(old for old in former if os.path.isabs(old) and not folder.is_relative_to(old)),
            "copy_of": None,  # or the trust given to that folder here would hold, and `apply` would write there
            "environment": recordable(link.environ),
            "triggers": Triggers(),
            "pool": None,
            "simulated": False,
            "trial": None,  # it would silence plugins, and hide the run's gates from the inbox
        }
    )


def tamed(config: RunConfig, link: Link, settings: Settings) -> RunConfig:
    """It keeps all that forbids, and nothing that allows."""
    models = {name: _own_model(model, link, settings) for name, model in config.models if model}
    for spare in ("fallback", "stronger"):
        if spare in models and _is_command(models[spare]):
            del models[spare]
    sandbox, former = SandboxConfig(network=config.sandbox.network, hidden=config.sandbox.hidden), config.former
    if (workdir := config.sandbox.workdir) in _WORKDIRS:
        sandbox = sandbox.model_copy(update={"workdir": workdir})
    elif workdir and os.path.isabs(workdir) and not Path(config.workspace).is_relative_to(workdir):
        former = (*former, workdir)
    return config.model_copy(
        update={
            "models": Models(**models),
            "sandbox": sandbox,
            "former": former,
            "autonomy": "ask" if config.autonomy == "ask" else "guarded",
            "rules": tuple(rule for rule in config.rules if rule.effect != "allow"),
            "mcp_files": (),
            "plugins": {},
            "search": config.search if config.search and _is_own_search(config.search, settings) else None,
            "rebuildable": tuple(name for name in config.rebuildable if name in REBUILDABLE),
        }
    )


def refuse_commands(models: Models, chosen: set[str]) -> None:
    for role in ROLES:
        if role not in chosen and _is_command(model := models.of(role)):
            raise BadInput(
                f"In this bundle the {role} is a command, which would run here: {_shown(model.name)}. "
                "Choose another model, or trust the bundle (--trust) if it is your own."
            )


def powers(old: RunConfig, new: RunConfig, *, trusted: bool) -> list[str]:
    """Sentences on what the bundle's settings allowed, and on what a resumed fork will run."""
    asked = list(dict.fromkeys(_allowed(old, None if trusted else new)))
    lead = "Kept, since you trust the bundle" if trusted else NOT_TAKEN
    notes = [f"{lead}: {'; '.join(asked)}."] if asked else []
    served = (f"{_shown(model.label)}{_at(model)}" for model in new.models.all())
    notes.append(f"When resumed, it uses {', '.join(dict.fromkeys(served))}, with this machine's environment.")
    notes += [f"It runs the bundle's checks: {'; '.join(map(_shown, new.checks))}."] if new.checks else []
    return [*notes, f"The bundle's own instructions stand for: {', '.join(old.prompts)}."] if old.prompts else notes


def _allowed(old: RunConfig, instead: RunConfig | None) -> Iterator[str]:
    if not old.sandbox.enabled:
        yield "no sandbox"
    yield from (f"writing to {_shown(folder)}" for folder in old.sandbox.writable)
    if old.autonomy == "full":
        yield "the autonomy full" + " (it is guarded now)" * bool(instead)
    yield from (f"the allow rule {_shown(rule.pattern)}" for rule in old.rules if rule.effect == "allow")
    yield from (f"the MCP servers in {_shown(file.path)}" for file in old.mcp_files)
    yield from (f"the plugin {_shown(name)} turned {'on' if on else 'off'}" for name, on in old.plugins.items())
    if old.search and old.search.url and (not instead or instead.search != old.search):
        yield f"searching at {_shown(old.search.url)}"
    kept = instead.models.all() if instead else ()
    for model in old.models.all():
        if model.base_url and all(model.base_url != other.base_url for other in kept):
            yield f"the server {_shown(model.base_url)}, which {'would get' if instead else 'gets'} your key"
        if _is_command(model) and model not in kept:
            yield f"the command {_shown(model.name)}"


def _own_model(model: ModelChoice, link: Link, settings: Settings) -> ModelChoice:
    """On the server that the person uses for its provider, or on one for which they have saved a key."""
    if model.provider == "scripted" and not model.agent:
        return model.model_copy(update={"base_url": None})
    if _is_command(model):
        return model.model_copy(update={"base_url": None})
    url = model.base_url if model.has_wire and model.base_url and keys.saved(model.provider, model.base_url) else None
    spec = ModelSpec(model.id, url, model.effort, None, model.context_window, model.max_output_tokens)
    with suppress(BadInput):  # such as an agent that is not installed, which the person may be about to replace
        own = resolve_model(spec, settings, link.environ)
        return own if own.price else own.model_copy(update={"price": model.price})
    agent = model.agent
    with suppress(BadInput):
        agent = agent and agent.model_copy(update={"abilities": backend(agent.name).abilities})
    return model.model_copy(update={"base_url": base_url_of(model.provider, settings, link.environ), "agent": agent})


def _is_own_search(search: Search, settings: Settings) -> bool:
    if search.service == "provider":
        return not search.url
    return (search.service, search.url) == (settings.search.service, settings.search.url)


def _is_command(model: ModelChoice) -> bool:
    names = (model.name if model.provider == "agent" else "", model.agent.name if model.agent else "")
    return any(name.partition(":")[0].strip().lower() == "acp" for name in names) or ":" in names[1]


def _at(model: ModelChoice) -> str:
    if model.base_url:
        return f" at {_shown(model.base_url)}"
    return " on its provider's own server" if model.has_wire else ""


def _shown(text: str) -> str:
    return one_line(visible(text[:2000]), 200)
