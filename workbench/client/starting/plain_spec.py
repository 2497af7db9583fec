"""A script's `RunSpec`, with its short forms written out and its choices checked."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from workbench.client import plain
from workbench.client.starting.spec import ModelSpec, RunSpec
from workbench.core.config import Autonomy, Review, Workflow
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.store.settings.values import is_nothing

_LISTS = (
    "constraints checks reviews allow ask deny protect breakpoints schedules watch after_runs mcp_files writable "
    "rebuildable capture hidden"
)
_LIFTABLE = {"max_usd": "max_nano_usd", "max_tokens": "max_tokens", "max_time": "max_seconds"}
_ROLES = "manager executor auditor fallback stronger"
_CHOICES = {"autonomy": Autonomy, "workflow": Workflow, "reviews": Review}


def written_out(spec: RunSpec) -> RunSpec:
    given: dict[str, Any] = vars(spec).copy()
    given |= {name: _listed(name, given[name]) for name in _LISTS.split()}
    if not isinstance(spec.plugins, Mapping):
        raise BadInput(f'plugins: {spec.plugins!r} does not say on or off, as {{"git": True}} does.')
    given |= {name: ModelSpec(given[name]) for name in _ROLES.split() if isinstance(given[name], str)}
    for name, kind in _CHOICES.items():
        if name == "reviews" and given[name]:
            wanted = (each for each in given[name] if not is_nothing(each))
            given[name] = tuple(plain.choice(name, each, get_args(kind)) for each in wanted)
        elif given[name]:
            given[name] = plain.choice(name, given[name], get_args(kind))
    for name in ("sandbox", "network"):
        if not isinstance(given[name], bool | None):  # "off" would count as true
            raise BadInput(f"{name}: {given[name]!r} is neither True nor False.")
    rules = [Rule(effect=effect, pattern=text) for effect in ("allow", "ask", "deny") for text in given[effect]]
    if isinstance(away := given["away_seconds"], str):
        given["away_seconds"] = 0 if is_nothing(away) else plain.seconds("away_seconds", away)
    lifted = [name for name in _LIFTABLE if is_nothing(given[name])]
    given |= dict.fromkeys(lifted)
    caps = plain.caps(None, given["max_usd"], given["max_tokens"], spec.max_rounds, given["max_time"])
    limits = caps.over(spec.limits).model_copy(update={_LIFTABLE[name]: None for name in lifted})
    given |= {"rules": (*spec.rules, *rules), "limits": limits, "allow": (), "ask": (), "deny": ()}
    return replace(spec, **given)


def _listed(name: str, given: Any) -> tuple[Any, ...] | None:
    """One text is not a list of its letters. None leaves the reviews to the settings."""
    if given is None:
        return None if name == "reviews" else ()
    items = (given,) if isinstance(given, str | Path) else given
    return tuple(str(item) if isinstance(item, Path) else item for item in items)
