"""Hides secrets in what leaves the home: the values that we know, and text in the form of a credential."""

import re
from collections.abc import Iterable
from typing import Any

from workbench.core.redaction import Written
from workbench.core.text import REDACTED, SHORTEST_SECRET, redact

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
_SURROGATES = re.compile("[\ud800-\udfff]")


class Redactor:
    """Redact before cutting a text short: half a key is no longer recognised."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        usable = {secret for secret in secrets if len(secret) >= SHORTEST_SECRET}
        self.secrets = sorted(usable, key=len, reverse=True)  # one may hold another

    def text(self, text: str) -> str:
        if len(text) < 6:
            return text
        text = _CREDENTIAL.sub(REDACTED, redact(text, self.secrets))
        return _INTRODUCED.sub(lambda found: found[found.lastindex or 0] + REDACTED, text)

    def data(self, data: bytes) -> bytes:
        """A file's content. All other bytes stay as they are."""
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def value(self, value: Any) -> Any:
        """Every string in JSON-like data, keys included. The result can be written as UTF-8."""
        if isinstance(value, str):
            return self.text(value if value.isascii() else _SURROGATES.sub("\ufffd", value))
        if isinstance(value, dict):
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.value(item) for item in value)
        return value

    def event(self, event: Written) -> Written:
        """The same object, if it holds no secret."""
        plain = event.model_dump()
        hidden = self.value(plain)
        return event if hidden == plain else type(event).model_validate(hidden)
