"""Hides secrets in what leaves the home: the values that we know, and text in the form of a credential."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from workbench.core.text import REDACTED, SHORTEST_SECRET, paired, redact

if TYPE_CHECKING:  # the service redacts its log, and imports no pydantic
    from workbench.core.redaction import Written

# Only forms that their issuers made recognisable. Guessing by entropy would garble every hash and lock file.
_TOKENS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}",
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}",
    r"AIza[\w-]{35}|ya29\.[\w-]{30,}",
    r"xox[abprs]-\d{6,}-[\w-]{16,}",
    r"[rs]k_live_[A-Za-z0-9]{20,}",
    r"(?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}",
    r"(?<!-)(?<!_)eyJ[\w-]{8,}+\.eyJ[\w-]{8,}\.[\w-]*",
)
_BREAK = r"(?:\\[nr]|[ \t\r\n\"',+])"  # between a key's lines: also in JSON, a diff or a string literal
_CREDENTIAL = re.compile(
    # A word may begin after an escape, since tools print JSON and colours.
    rf"(?=[AEa-z])(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=[\[;\d]\dm))(?:{'|'.join(_TOKENS)})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
    r"(?:(?:(?!-----BEGIN )[\s\S]){40,12000}?-----END [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----"
    rf"|(?:(?:{_BREAK}|-){{1,40}}[A-Za-z0-9+/=]{{16,}})+)"  # an excerpt has lost its end
)
# What comes before the secret stays, so that the text can still be understood.
_INTRODUCED = re.compile(
    r"(://[^/\s:@\"'<>]{0,200}:)(?![$<{%\[])[^/\s@\"'<>]{1,500}(?=@)"
    r"|(\b[Bb]earer |\b[Aa]uthorization: [Bb]asic )(?=[\w.+/=-]{0,200}[\d=])[\w.+/=-]{16,}"
    r"|((?i:secret_access_key)[\"']?[ \t]{0,8}[=:][ \t]{0,8}[\"']?)[A-Za-z0-9+/]{40}"
    # As in a .env file. A value without a digit is more likely a placeholder or a name in code.
    r"|((?:SECRET|PASSWORD|PASSWD|TOKEN|API_?KEY|SECRET_KEY)=[\"']?)(?=[\w+/=!@#%^*-]{0,200}\d)"
    r"(?!/)[\w+/=!@#%^*-]{10,500}+(?![.(\[])"
)


class Redactor:
    """Redact before cutting a text short: half a key is no longer recognised."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        usable = {secret for secret in secrets if len(secret) >= SHORTEST_SECRET}
        self.secrets = sorted(usable)
        forms = {form for secret in usable for form in _forms(secret)}
        self._forms = sorted(forms, key=lambda form: (-len(form), form))  # one may hold another

    def text(self, text: str) -> str:
        if len(text) < 6:
            return text
        text = _CREDENTIAL.sub(REDACTED, redact(text, self._forms))
        return _INTRODUCED.sub(lambda found: found[found.lastindex or 0] + REDACTED, text)

    def data(self, data: bytes) -> bytes:
        """A file's content. All other bytes stay as they are."""
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def value(self, value: Any) -> Any:
        """Every text in it. The result can be written as UTF-8."""
        return mapped(value, lambda text: self.text(paired(text)))

    def event(self, event: "Written") -> "Written":
        """The same object, if it holds no secret."""
        plain = event.model_dump()
        hidden = self.value(plain)
        return event if hidden == plain else type(event).model_validate(hidden)


def mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON-like data or a dataclass, with each text in it changed, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {mapped(key, change): mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mapped(item, change) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        return type(value)(**{name: mapped(item, change) for name, item in vars(value).items()})
    return value


def _forms(secret: str) -> set[str]:
    """As it is, in JSON and in an address."""
    escaped = (json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False))
    return {secret, *escaped, quote(secret, safe="", errors="replace")}
