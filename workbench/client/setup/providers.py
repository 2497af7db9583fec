"""Provider settings: servers, keys and prices."""

from typing import Literal

from workbench.client.starting.models import ModelSpec, base_url_of, resolve_model
from workbench.client.workbench import Workbench
from workbench.core.config import ModelChoice, Provider
from workbench.core.inputs.model_names import checked_url, split_name
from workbench.core.money import Price
from workbench.store import keys
from workbench.store.settings import Settings, change_setting

KeySource = Literal["environment", "keyring", "memory"]


class Providers:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench
        self._link = workbench.link

    def base_url(self, provider: Provider) -> str | None:
        return base_url_of(provider, self._workbench.settings(), self._link.environ)

    def set_base_url(self, provider: Provider, url: str | None) -> None:
        change_setting(self._workbench.home, ("providers", provider, "base_url"), checked_url(url) if url else None)

    def key(self, provider: Provider, base_url: str | None) -> str | None:
        return keys.find(provider, base_url, self._link.keys)

    def key_source(self, provider: Provider, base_url: str | None) -> KeySource | None:
        """Where the key that a run would use comes from."""
        key = self.key(provider, base_url)
        if key is None:
            return None
        if key in keys.from_environment(self._link.environ).values():
            return "environment"
        return "keyring" if key == keys.saved(provider, base_url) else "memory"

    def set_key(self, provider: Provider, base_url: str | None, key: str) -> KeySource:
        """In the OS keyring. With none to be had, it lasts as long as this process and the service do."""
        self._link.keys[keys.account(provider, base_url)] = key.strip()
        try:
            keys.save(provider, base_url, key.strip())
        except keys.NoKeyring:
            return "memory"
        return "keyring"

    def forget_key(self, provider: Provider, base_url: str | None) -> None:
        self._link.keys.pop(keys.account(provider, base_url), None)
        self._link.keys = keys.from_environment(self._link.environ) | self._link.keys
        keys.save(provider, base_url, None)

    def resolve(self, spec: ModelSpec, settings: Settings | None = None) -> ModelChoice:
        """What a run would record of this model. Its price is None if nobody knows it."""
        return resolve_model(spec, settings or self._workbench.settings(), self._link.environ)

    def set_price(self, model: str, price: Price | None) -> None:
        rates = price and {name: float(rate) for name, rate in price if name != "tiers" and rate is not None}
        change_setting(self._workbench.home, ("prices", ":".join(split_name(model))), rates)
