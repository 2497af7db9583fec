"""A script's `RunSpec`, with its short forms written out and its choices checked."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from workbench.client import plain
from workbench.client.starting.spec import ModelSpec, RunSpec
from workbench.core.config import Autonomy, Review, Workflow
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule

_LISTS = "constraints checks reviews allow ask deny protect breakpoints schedules watch after_runs mcp_files writable"
_ROLES = "manager executor auditor fallback stronger"
_CHOICES = {"autonomy": Autonomy, "workflow": Workflow, "reviews": Review}


def written_out(spec: RunSpec) -> RunSpec:
    given: dict[str, Any] = vars(spec).copy()
    given |= {name: (given[name],) for name in _LISTS.split() if isinstance(given[name], str | Path)}
    given |= {name: ModelSpec(given[name]) for name in _ROLES.split() if isinstance(given[name], str)}
    for name, kind in _CHOICES.items():
        if name == "reviews" and given[name]:
            given[name] = tuple(plain.choice(name, each, get_args(kind)) for each in given[name])
        elif given[name]:
            given[name] = plain.choice(name, given[name], get_args(kind))
    for name in ("sandbox", "network"):
        if not isinstance(given[name], bool | None):  # "off" would count as true
            raise BadInput(f"{name}: {given[name]!r} is neither True nor False.")
    rules = [Rule(effect=effect, pattern=text) for effect in ("allow", "ask", "deny") for text in given[effect]]
    caps = plain.caps(None, spec.max_usd, spec.max_tokens, spec.max_rounds, spec.max_time)
    given |= {"rules": (*spec.rules, *rules), "limits": caps.over(spec.limits), "allow": (), "ask": (), "deny": ()}
    return replace(spec, **given)
