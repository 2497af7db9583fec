"""Fills in what a RunSpec leaves out, from the settings in force."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING

from workbench.client.starting.spec import ModelSpec, RunSpec
from workbench.core.config import REBUILDABLE, Limits
from workbench.core.inputs.model_names import parse_price, split_name
from workbench.core.messages import ROLES
from workbench.core.money import to_nano
from workbench.store.settings.models import SLOTS, ModelSettings

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective

LIMIT_KEYS = {
    "max_rounds": "max_rounds",
    "max_tokens": "max_tokens",
    "max_nano_usd": "max_usd",
    "max_seconds": "max_time",
    **{f"{kind}_seconds": f"{kind}_time" for kind in (*ROLES, "command", "check")},
}


def named_models(spec: RunSpec) -> dict[str, str]:
    """By role, with "" for the main one."""
    chosen = {"": spec.main_model, **{slot: getattr(spec, slot) for slot in SLOTS}}
    return {slot: ":".join(split_name(model.name)) for slot, model in chosen.items() if model and model.name}


def saved_model(saved: ModelSettings) -> ModelSpec:
    price = parse_price(saved.price) if saved.price else None
    return ModelSpec(saved.name, saved.base_url, saved.effort, price, saved.context_window, saved.max_output_tokens)


def with_defaults(spec: RunSpec, found: "Effective") -> RunSpec:
    saved = found.settings
    roles = {slot: _over(getattr(spec, slot), getattr(saved, slot)) for slot in SLOTS}
    workflow = spec.workflow or saved.workflow
    reviews = [review for review in saved.reviews if workflow != "linear" or review == "result"]
    rebuildable = [*spec.rebuildable, *(name for name in saved.rebuildable if name not in saved.capture)]
    for name in set(saved.capture) & set(REBUILDABLE) & set(rebuildable):
        rebuildable.remove(name)  # once, so that it stays if the caller has named it again
    return replace(
        spec,
        defaults=False,
        model=_over(spec.main_model, saved),
        manager=roles["manager"],
        executor=roles["executor"],
        auditor=roles["auditor"],
        fallback=roles["fallback"],
        stronger=roles["stronger"],
        workflow=workflow,
        autonomy=spec.autonomy or saved.autonomy,
        reviews=reviews if spec.reviews is None else spec.reviews,
        away_seconds=saved.away if spec.away_seconds is None else spec.away_seconds,
        checks=(*saved.checks, *spec.checks),
        constraints=(*saved.constraints, *spec.constraints),
        protect=(*saved.protect, *spec.protect),
        plugins={**project_plugins(found), **spec.plugins},
        limits=_limits(spec, found),
        sandbox=saved.sandbox if spec.sandbox is None else spec.sandbox,
        network=saved.network if spec.network is None else spec.network,
        writable=(*saved.writable, *spec.writable),
        rebuildable=rebuildable,
        copy=saved.work_in_copy if spec.copy is None else spec.copy,
        time_zone=spec.time_zone or saved.time_zone,
    )


def project_plugins(found: "Effective") -> dict[str, bool]:
    """A worker reads the user's file alone, so the run has to carry these."""
    return {path[1]: on for path, on in found.project.values.items() if path[0] == "plugins"}


def _over(given: ModelSpec | None, saved: ModelSettings) -> ModelSpec:
    own = {field.name: value for field in fields(ModelSpec) if (value := getattr(given, field.name, None)) is not None}
    return replace(saved_model(saved), **own)


def _limits(spec: RunSpec, found: "Effective") -> Limits:
    """Only those that somebody has set, since a linear or standing run treats the others in its own way."""
    saved = {name: getattr(found.settings, key) for name, key in LIMIT_KEYS.items() if found.is_set(key)}
    if saved.get("max_nano_usd"):
        saved["max_nano_usd"] = max(1, to_nano(saved["max_nano_usd"]))
    if spec.standing:
        saved.pop("max_rounds", None)
    return Limits.model_validate(saved | spec.limits.model_dump(exclude_unset=True))
