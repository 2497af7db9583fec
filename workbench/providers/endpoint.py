"""Where a model is served, and the key that opens it."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from workbench.api.model import ModelError
from workbench.core.config import KEY_VARIABLES, Provider

_DEFAULT_URLS: dict[Provider, str] = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "openai-chat": "https://api.openai.com/v1",
}
# The SDKs insist on a key, and look for one in the environment when given none.
_PLACEHOLDER = "no-key"


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    base_url: str | None = None
    key: str | None = field(default=None, repr=False)

    @property
    def url(self) -> str:
        return (self.base_url or "").strip() or _DEFAULT_URLS.get(self.provider, "")

    @property
    def secret(self) -> str:
        return (self.key or "").strip()

    @property
    def credential(self) -> str:
        return self.secret or _PLACEHOLDER

    @property
    def host(self) -> str:
        """Empty when the URL is not usable."""
        try:
            parts = urlsplit(self.url)
            return (parts.hostname or "") if parts.scheme in ("http", "https") and parts.port != 0 else ""
        except ValueError:
            return ""

    @property
    def server(self) -> str:
        """For messages: without the password or query that a URL may hold."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def is_at(self, domain: str) -> bool:
        return f".{self.host}".endswith(f".{domain}")

    def check(self) -> None:
        """Raises what a request could only report less clearly."""
        if not self.host:
            raise ModelError("rejected", "The base URL is not usable. It should look like http://localhost:11434/v1.")
        if not self.secret and self.url == _DEFAULT_URLS[self.provider]:
            variable = KEY_VARIABLES[self.provider]
            raise ModelError("auth", f"There is no key for {self.server}. Set {variable}, or save one in the settings.")
        if not (self.secret.isascii() and self.secret.isprintable()):
            raise ModelError("auth", f"The key for {self.server} holds characters that no key has. Copy it again.")
