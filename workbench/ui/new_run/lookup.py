"""What the form finds out about models. All of it blocks."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.client import ModelSpec, Run, RunSpec, Workbench
from workbench.client.copying import Progress
from workbench.client.describe import Tone
from workbench.client.models import PROVIDERS
from workbench.client.providers import Providers
from workbench.core.money import Price
from workbench.ui.widgets.numbers import write_usd


@dataclass(frozen=True)
class Findings:
    note: str = ""  # on the main model
    tone: Tone = "quiet"
    unpriced: tuple[str, ...] = ()


def offered_models(workbench: Workbench, tested: Mapping[str, list[str]]) -> list[str]:
    """The last one used comes first, and then those of providers that are set up."""
    from workbench.providers.registry import SUGGESTED

    providers, settings = Providers(workbench), workbench.settings()
    ready = {name: bool((url := providers.base_url(name)) or providers.key(name, url)) for name in PROVIDERS}
    names = [settings.model] if settings.model else []
    for provider in sorted(PROVIDERS, key=lambda name: not ready[name]):
        listed = tested.get(provider)
        usual = [name for name in SUGGESTED[provider] if not listed or name in listed]
        names += [f"{provider}:{name}" for name in (*usual, *(listed or ()))]
    return list(dict.fromkeys(names))


def look_up(providers: Providers, specs: list[ModelSpec]) -> Findings:
    models = [providers.resolve(spec) for spec in specs]
    if not models:
        return Findings()
    main, unpriced = models[0], tuple(dict.fromkeys(model.id for model in models if model.price is None))
    if not main.base_url and not providers.key(main.provider, None):
        missing = "No server is set" if main.provider == "openai-chat" else "There is no key"
        return Findings(f"{missing} for it yet. Add one under Providers.", "attention", unpriced)
    return Findings(
        " ".join(filter(None, (_price_words(main.price), main.base_url and f"At {main.base_url}"))), "quiet", unpriced
    )


def start(workbench: Workbench, spec: RunSpec, name: str, prices: Mapping[str, Price], copying: Progress) -> Run:
    providers = Providers(workbench)
    for model, price in prices.items():
        providers.set_price(model, price)
    providers.set_default_model(name)
    return workbench.start(spec, copying)


def _price_words(price: Price | None) -> str:
    if price is None:
        return ""
    if not price.input and not price.output:
        return "Free."
    return f"${write_usd(price.input)} in and ${write_usd(price.output)} out, per million tokens."
