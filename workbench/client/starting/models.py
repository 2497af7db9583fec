"""From a model's name to all that a run records about it: server, price and window."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import get_args

from workbench.client.plain import choice, whole
from workbench.core.config import Effort, ModelChoice, Models, Provider
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import (
    SMALLEST_WINDOW,
    checked_url,
    parse_price,
    split_name,
)
from workbench.core.messages import ROLES
from workbench.core.money import Price
from workbench.store.settings import Settings

_URL_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL", "openai-chat": "OPENAI_BASE_URL"}


@dataclass(frozen=True, init=False)
class ModelSpec:
    """A model, and what its name alone does not say. A price is "IN,OUT,CACHED" in USD per million tokens."""

    name: str | None = None  # "provider:name"
    base_url: str | None = None
    effort: Effort | None = None
    price: Price | None = None
    context_window: int | None = None
    max_output_tokens: int | None = None

    def __init__(
        self,
        name: str | None = None,
        base_url: str | None = None,
        effort: Effort | None = None,
        price: Price | str | None = None,
        context_window: int | str | None = None,
        max_output_tokens: int | str | None = None,
    ) -> None:
        vars(self).update(
            name=name,
            base_url=base_url,
            effort=effort and choice("effort", effort, get_args(Effort)),
            price=parse_price(price) if isinstance(price, str) else price,
            context_window=whole("context_window", context_window),
            max_output_tokens=whole("max_output_tokens", max_output_tokens),
        )


def base_url_of(provider: Provider, settings: Settings, environ: Mapping[str, str]) -> str | None:
    saved = settings.providers.get(provider)
    return environ.get(_URL_VARIABLES.get(provider, "")) or (saved.base_url if saved else None)


def resolve_model(spec: ModelSpec, settings: Settings, environ: Mapping[str, str]) -> ModelChoice:
    from workbench.providers.prices import known_context_window, known_price

    provider, name = split_name(spec.name or "")
    if provider == "agent":
        return _resolve_agent(name, spec, settings, environ)
    if provider == "scripted":
        free = Price(input=Decimal(0), output=Decimal(0), cached=Decimal(0))
        return ModelChoice(provider=provider, name=name, price=spec.price or free)
    url = spec.base_url or base_url_of(provider, settings, environ)
    url = checked_url(url) if url else None
    if spec.context_window is not None and spec.context_window < SMALLEST_WINDOW:
        raise BadInput(
            f"A context window of {spec.context_window} tokens is too small; the least is {SMALLEST_WINDOW}."
        )
    if spec.max_output_tokens is not None and spec.max_output_tokens < 16:
        raise BadInput(f"An output limit of {spec.max_output_tokens} tokens is too small; the least is 16.")
    price = spec.price or _saved_price(settings, f"{provider}:{name}")
    choice = ModelChoice(
        provider=provider,
        name=name,
        base_url=url,
        effort=spec.effort,
        price=price or known_price(provider, name, url),
        context_window=spec.context_window or known_context_window(provider, name, url),
    )
    # Reasoning counts as output, and at these efforts it can fill the usual limit by itself.
    usual = choice.max_output_tokens * (4 if spec.effort in ("high", "xhigh", "max") else 1)
    return choice.model_copy(update={"max_output_tokens": spec.max_output_tokens or usual})


def _saved_price(settings: Settings, model: str) -> Price | None:
    if not (saved := settings.prices.get(model)):
        return None
    cached = saved.input if saved.cached is None else saved.cached
    return Price(input=saved.input, output=saved.output, cached=cached, cache_write=saved.cache_write)


def _resolve_agent(name: str, spec: ModelSpec, settings: Settings, environ: Mapping[str, str]) -> ModelChoice:
    """Its context window and its output limit are its own business."""
    from workbench.agents.registry import backend
    from workbench.client.setup.agents import add_plugins_agents, find_agent

    add_plugins_agents(settings)
    agent = find_agent(name, environ)
    provider = backend(agent.name).key_provider
    url = spec.base_url or (base_url_of(provider, settings, environ) if provider else None)
    name = f"{agent.name}:{agent.model}" if agent.model else agent.name
    price = spec.price or _saved_price(settings, f"agent:{name}")
    if price is None and provider and agent.model and not agent.abilities.cost:
        price = resolve_model(ModelSpec(f"{provider}:{agent.model}", url), settings, environ).price
    return ModelChoice(
        provider="agent",
        name=name,
        base_url=checked_url(url) if url else None,
        effort=spec.effort,
        price=price,
        agent=agent,
    )


def resolve_models(
    main: ModelSpec, roles: Mapping[str, ModelSpec | None], settings: Settings, environ: Mapping[str, str]
) -> Models:
    split_name(main.name or "")
    chosen = {
        role: resolve_model(inherit(spec or ModelSpec(), main), settings, environ)
        for role, spec in roles.items()
        if role in ROLES or (spec and spec.name)
    }
    return Models(**chosen)


def inherit(spec: ModelSpec, main: ModelSpec) -> ModelSpec:
    """A role takes the main model's server if it has the same provider, and its price if it is the same model."""
    spec = replace(spec, name=spec.name or main.name, effort=spec.effort or main.effort)
    own, others = split_name(spec.name or ""), split_name(main.name or "")
    if own[0] == others[0] and (own[0] != "agent" or own[1].split(":")[0] == others[1].split(":")[0]):
        spec = replace(spec, base_url=spec.base_url or main.base_url)
    if own == others:
        spec = replace(spec, price=spec.price or main.price)
    return replace(
        spec,
        context_window=main.context_window if spec.context_window is None else spec.context_window,
        max_output_tokens=main.max_output_tokens if spec.max_output_tokens is None else spec.max_output_tokens,
    )


def changed_model(old: ModelChoice, spec: ModelSpec, settings: Settings, environ: Mapping[str, str]) -> ModelChoice:
    """What `spec` leaves out stays as it was, as far as it fits the new model."""
    if spec == ModelSpec():
        return old
    if old.provider == "scripted":
        return resolve_model(spec, settings, environ)
    known = ModelSpec(old.id, old.base_url, old.effort)
    if spec.name is None or split_name(spec.name) == (old.provider, old.name):
        known = replace(
            known, price=old.price, context_window=old.context_window, max_output_tokens=old.max_output_tokens
        )
    return resolve_model(inherit(spec, known), settings, environ)


def require_prices(models: Models, capped: bool, settings: Settings) -> None:
    for model in models.all():
        if not model.priced and (capped or settings.daily_usd is not None):
            cap = "a money cap" if capped else "the daily cap"
            if model.agent and not model.agent.abilities.tokens:
                raise BadInput(
                    f"The agent {model.name} does not report its tokens, so at any given price {cap} cannot be kept. "
                    "Limit the rounds or the time instead, or choose another agent."
                )
            raise BadInput(
                f"The price of {model.id} is unknown, so {cap} cannot be kept. "
                "Give it with --price IN,OUT,CACHED (USD per million tokens) or in Settings, or cap tokens instead."
            )
