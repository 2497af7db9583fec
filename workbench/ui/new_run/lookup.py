"""What the form finds out about models and this machine. All of it blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from workbench.client import ModelSpec, Run, RunSpec, Workbench
from workbench.client.describe import Tone
from workbench.client.setup.agents import AgentEntry, add_plugins_agents, list_agents
from workbench.client.setup.providers import Providers
from workbench.client.starting.copying import Progress
from workbench.client.starting.spec import workspace_folder
from workbench.core.agents import refusal
from workbench.core.config import Autonomy, Limits, ModelChoice, Models, RunConfig, SandboxConfig
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import PROVIDERS
from workbench.core.money import Price
from workbench.store.settings import Settings
from workbench.ui.widgets.numbers import write_usd
from workbench.workspace.sandboxing.sandbox import probe

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective

_AGENT = "agent:"


class Seated(NamedTuple):
    entry: AgentEntry
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    note: str = ""  # on the main model
    tone: Tone = "quiet"
    unpriced: tuple[str, ...] = ()
    refusal: str = ""
    lacks: str = ""  # "key" or "server", while the main model cannot be reached


@dataclass(frozen=True)
class Wishes:
    """What of the form an agent may be unable to give."""

    autonomy: Autonomy
    network: bool
    capped: bool


def offered_agents(workbench: Workbench) -> list[AgentEntry]:
    add_plugins_agents(workbench.settings())
    return list_agents(workbench.link.environ)


def model_name(entry: AgentEntry) -> str:
    return _AGENT + entry.name.removesuffix("COMMAND")


def entry_for(model: str, entries: Sequence[AgentEntry]) -> AgentEntry | None:
    parts = [part.strip().lower() for part in model.split(":")[:2]]
    return next((each for each in entries if parts == ["agent", each.name.partition(":")[0].lower()]), None)


def seated(specs: Mapping[str, ModelSpec], entries: Sequence[AgentEntry]) -> tuple[Seated, ...]:
    held = {role: entry_for(spec.name or "", entries) for role, spec in specs.items()}
    return tuple(
        Seated(entry, tuple(role for role in held if held[role] == entry))
        for entry in entries
        if entry in held.values()
    )


def offered_models(
    workbench: Workbench, tested: Mapping[str, list[str]], agents: Sequence[AgentEntry] = ()
) -> list[str]:
    """The default comes first, then those of providers that are set up, and then the installed agents."""
    from workbench.providers.registry import SUGGESTED

    providers, settings = Providers(workbench), workbench.settings()
    ready = [settings.model] if settings.model else []
    others = [model_name(entry) for entry in agents if not entry.missing and ":" not in entry.name]
    for provider in PROVIDERS:
        listed = tested.get(provider)
        usual = [name for name in SUGGESTED[provider] if not listed or name in listed]
        names = ready if (url := providers.base_url(provider)) or providers.key(provider, url) else others
        names += [f"{provider}:{name}" for name in (*usual, *(listed or ()))]
    return list(dict.fromkeys(ready + others))


def defaults(workbench: Workbench, folder: str, named: Mapping[str, str]) -> "Effective":
    try:
        project = workspace_folder(folder, workbench.home)
    except BadInput:  # it is still being typed
        project = None
    return workbench.effective(project, named)


def look_up(
    providers: Providers, main: ModelSpec, roles: Mapping[str, ModelSpec], wishes: Wishes, settings: Settings
) -> Findings:
    models = {spec: providers.resolve(spec, settings) for spec in dict.fromkeys((main, *roles.values()))}
    config = RunConfig(
        goal="",
        workspace="",
        models=Models(**{role: models[spec] for role, spec in roles.items()}),
        autonomy=wishes.autonomy,
        limits=Limits(max_nano_usd=1 if wishes.capped else None),
        sandbox=SandboxConfig(network=wishes.network),
    )
    unpriced = (
        model.id
        for model in config.models.all()
        if not model.priced and (not model.agent or (wishes.capped and model.agent.abilities.tokens))
    )
    note, tone = _note(providers, models[main])
    return Findings(note, tone, tuple(dict.fromkeys(unpriced)), refusal(config) or "", _lacks(providers, models[main]))


def _lacks(providers: Providers, main: ModelChoice) -> str:
    if main.agent or main.base_url or providers.key(main.provider, None):
        return ""
    return "server" if main.provider == "openai-chat" else "key"


def _note(providers: Providers, main: ModelChoice) -> tuple[str, Tone]:
    if main.agent:
        usual = "" if main.agent.model or ":" in main.agent.name else " Add :MODEL to choose its model."
        return f"It needs no key if you are logged in to it.{usual}", "quiet"
    if lacks := _lacks(providers, main):
        missing = "No server is set" if lacks == "server" else "There is no key"
        return f"{missing} for it yet. Add one, or choose another model or an agent.", "attention"
    return " ".join(filter(None, (_price_words(main.price), main.base_url and f"At {main.base_url}"))), "quiet"


def sandbox_obstacle() -> str:
    """Empty if commands can be confined here."""
    found = probe(SandboxConfig(), None)
    return "" if found.level == "sandbox" else found.problem


def start(workbench: Workbench, spec: RunSpec, prices: Mapping[str, Price], copying: Progress) -> Run:
    providers = Providers(workbench)
    for model, price in prices.items():
        providers.set_price(model, price)
    return workbench.start(spec, copying)


def _price_words(price: Price | None) -> str:
    if price is None:
        return ""
    if not price.input and not price.output:
        return "Free."
    return f"${write_usd(price.input)} in and ${write_usd(price.output)} out, per million tokens."
