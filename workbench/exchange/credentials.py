"""Which files hold credentials, and the secrets in them. An agent may have printed those anywhere."""

import re

from workbench.core.inputs.encoding import decode
from workbench.workspace.environment import is_secret, settings_in

FOLDERS = (".ssh", ".aws", ".gnupg", ".kube")
LARGEST = 1 << 20  # of a file that is searched
_WHOLLY = re.compile(
    r"\.env(?:[._-].*)?|.*\.env|\.envrc|\.dev\.vars|[._]netrc|\.pypirc|\.pgpass|\.git-credentials|\.htpasswd"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|.*\.(?:p12|pfx|jks|keystore|kdbx|tfstate|tfstate\.backup)"
    r"|\.?(?:credentials|secrets?)(?:\.(?:json|toml|ya?ml))?|client_secret.*\.json",
    re.IGNORECASE,
)
_PARTLY = re.compile(r"\.npmrc|.*\.(?:pem|key)", re.IGNORECASE)  # often settings or certificates, which a fork needs
_SAMPLES = re.compile(r".*[._-](?:example|sample|template|dist|defaults)(?:\.\w+)?", re.IGNORECASE)
# Formats that put no sign between a name and its value.
_BARE = {
    "netrc": re.compile(r"\bpassword\s+(\S+)"),
    "pgpass": re.compile(r"(?m)^(?:[^:\n]*:){4}(\S+)"),
    "git-credentials": re.compile(r"://[^/\s:@]*:([^/\s@]+)@"),
}
_ONE_WORD = re.compile(r"\A\s*([\w+/=.-]+)\s*\Z")


def holds_credentials(name: str) -> bool:
    return bool(_WHOLLY.fullmatch(name)) and not _SAMPLES.fullmatch(name)


def may_hold_credentials(name: str) -> bool:
    return holds_credentials(name) or (bool(_PARTLY.fullmatch(name)) and not _SAMPLES.fullmatch(name))


def secrets_in(name: str, data: bytes) -> set[str]:
    text = decode(data) or ""
    # A variable such as TOKEN_FILE only says where a secret is.
    named = {
        value
        for key, value in settings_in(text)
        if is_secret(key, value) and not key.upper().endswith(("_FILE", "_PATH"))
    }
    return named | set(_BARE.get(name.lstrip("._"), _ONE_WORD).findall(text))
