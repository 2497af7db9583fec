"""Which environment variables may be recorded and passed on. Every client imports this, so it stays light."""

import re
from collections.abc import Mapping

_SECRET_NAME = re.compile(
    r"(?:^|[^A-Z])(?:KEY|PASS|PAT|AUTH|AUTHORIZATION|CREDS|COOKIE|DSN|WEBHOOK|BEARER|JWT)(?:$|[^A-Z])"
    r"|TOKENS?(?:$|[^A-Z])|APIKEY|API_KEYS|ACCESSKEY|PRIVATEKEY|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|._PWD$"
    r"|^(?:OP|BW)_SESSION|CUSTOM_HEADERS"
)
_SECRET_VALUE = re.compile(
    r"://[^/\s:@]*:[^/\s@]+@|://[^/\s:@]{20,}@"  # credentials in a URL
    r"|(?i:(?:password|passwd|token|secret|api[_-]?key|accountkey)=[^\s&;$`\"']{4,}|\bbearer\s+[\w.+/=-]{12,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY"
    r"|(?<![\w/.-])(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|gsk_|xai-|npm_|pypi-|AIza)"
    r"(?=[\w-]*[0-9A-Z])[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[0-9A-Z]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\."
)
# One long word of mixed case and digits. Commit ids and checksums have one case, and so pass.
_RANDOM = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9])[A-Za-z0-9+=]{32,}")
_SWITCH = re.compile(r"|[0-9]{1,3}|true|false|yes|no|on|off", re.IGNORECASE)
# What belongs to one login or one terminal: stale by the next day, or a way to act as the person.
_SESSION = re.compile(
    r"(?:WORKBENCH|SSH|DBUS|XDG_SESSION|GNOME|KDE|VSCODE|TMUX|KITTY|WEZTERM|ALACRITTY|LISTEN|_PYI)(?:_.*)?"
    r"|.*(?:DISPLAY|SOCK|_SOCKET|ASKPASS)|BASH_FUNC_.*"
    r"|XAUTHORITY|ICEAUTHORITY|XDG_RUNTIME_DIR|SESSION_MANAGER|GPG_AGENT_INFO|GPG_TTY|KRB5CCNAME|PULSE_SERVER|STY"
    r"|WSL_INTEROP|WINDOWID|DESKTOP_STARTUP_ID|XDG_ACTIVATION_TOKEN|INVOCATION_ID|JOURNAL_STREAM"
    r"|XPC_.*|__CFBundleIdentifier|SECURITYSESSIONID|LaunchInstanceID|I?TERM_SESSION_ID|SESSIONNAME|WT_SESSION"
    r"|PWD|OLDPWD|SHLVL|_|COLUMNS|LINES|LS_COLORS|PS1"
)
_SETTING = re.compile(r"""(?m)(?<![\w.-])([\w.-]+)["']?[ \t]*[=:>][ \t]*("[^"\n]*"|'[^'\n]*'|[^\s<;"']+)""")


def recordable(environ: Mapping[str, str]) -> dict[str, str]:
    """What a run records, and gives to its commands."""
    return {
        name: value
        for name, value in environ.items()
        if not _SESSION.fullmatch(name) and not is_secret(name, value) and _is_text(name + value)
    }


def without_secrets(environ: Mapping[str, str]) -> dict[str, str]:
    """For our own background processes, which need the session for the keyring, and the proxy whatever it holds."""
    return {
        name: value
        for name, value in environ.items()
        if name.lower().endswith("_proxy") or name == "SSH_AUTH_SOCK" or not is_secret(name, value)
    }


def settings_in(text: str) -> list[tuple[str, str]]:
    """Names and values, from a settings file of any usual format."""
    return [(name, value.strip("\"'")) for name, value in _SETTING.findall(text)]


def blank_secrets(settings: str) -> str:
    """The text of a settings file, with the values that look secret emptied and the rest intact."""

    def blank(setting: re.Match[str]) -> str:
        value = setting[2].strip("\"'")
        if value.startswith(("$", "`")) or not is_secret(setting[1], value):
            return setting[0]
        if "://" in value and not _SECRET_NAME.search(setting[1].upper()):
            kept = re.sub(r"://[^/@]*@", "://", value)
            return setting[0].replace(value, "" if _SECRET_VALUE.search(kept) else kept)
        return setting[0][: setting.start(2) - setting.start()] + setting[2].replace(value, "")

    plain = re.sub(r"://(?:[^/\s:@]*:[^/\s@]+|[^/\s:@]{20,})@", "://", _SETTING.sub(blank, settings))
    return _SECRET_VALUE.sub("", plain)


def is_secret(name: str, value: str) -> bool:
    if _SECRET_VALUE.search(value) or _RANDOM.fullmatch(value):
        return True
    # GIT_CONFIG_KEY_0 names a setting, and git fails if its count promises one that is missing.
    named = _SECRET_NAME.search(name.upper()) and not name.startswith("GIT_CONFIG_KEY_")
    return bool(named) and not _SWITCH.fullmatch(value)


def _is_text(text: str) -> bool:
    """Undecodable bytes arrive as surrogates, which a log cannot hold."""
    return not re.search("[\ud800-\udfff]", text)
