"""API keys: from the environment or the OS keyring, and never from a file of ours."""

from collections.abc import Mapping

from workbench.core.config import KEY_VARIABLES, Provider
from workbench.core.errors import WorkbenchError

_SERVICE = "horizon-workbench"


class NoKeyring(WorkbenchError):
    pass


def account(provider: Provider, base_url: str | None) -> str:
    """A saved key belongs to one server, and is sent to no other."""
    if base_url:
        return f"{provider} {base_url.rstrip('/')}"
    return "openai" if provider == "openai-chat" else provider


def from_environment(environ: Mapping[str, str]) -> dict[str, str]:
    found = {account(provider, None): environ.get(name, "").strip() for provider, name in KEY_VARIABLES.items()}
    return {name: key for name, key in found.items() if key}


def find(provider: Provider, base_url: str | None, in_memory: Mapping[str, str]) -> str | None:
    """As in the SDKs, the environment's key also serves another base URL, unless that has a key of its own."""
    own = account(provider, base_url)
    return in_memory.get(own) or saved(provider, base_url) or in_memory.get(account(provider, None))


def saved(provider: Provider, base_url: str | None) -> str | None:
    import keyring

    try:
        return keyring.get_password(_SERVICE, account(provider, base_url))
    except Exception:  # backends raise their own errors when locked or absent
        return None


def save(provider: Provider, base_url: str | None, key: str | None) -> None:
    """None forgets it."""
    import keyring

    try:
        if key:
            keyring.set_password(_SERVICE, account(provider, base_url), key)
        elif saved(provider, base_url):
            keyring.delete_password(_SERVICE, account(provider, base_url))
    except Exception as error:
        raise NoKeyring(f"This system has no usable keyring. Set {KEY_VARIABLES[provider]} instead.") from error


def variable_account(name: str) -> str:
    """For a secret that an MCP server or a search service knows by a variable's name."""
    return f"variable {name}"


def saved_variable(name: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(_SERVICE, variable_account(name))
    except Exception:  # as in `saved`
        return None


def save_variable(name: str, value: str) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, variable_account(name), value)
    except Exception as error:
        raise NoKeyring(f"This system has no usable keyring. Set {name} instead.") from error
