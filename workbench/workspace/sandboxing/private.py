"""The places on this machine that hold credentials, or give authority to whoever connects."""

import contextlib
import os
import stat
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from workbench.system.fs import account_home

# Paths in a home folder. Those in .config and .local/share are also looked for where XDG variables point.
# A + stands for a space.
_CREDENTIALS = """
    .ssh .gnupg .pki .netrc .authinfo .password-store .Xauthority .ICEauthority .env .secrets .vault-token
    .local/share/keyrings .local/share/kwalletd .local/share/python_keyring .gnome2/keyrings
    .config/op .config/1Password .1password .config/Bitwarden .config/keepassxc .config/sops .config/age
    .git-credentials .config/git/credentials .cache/git/credential .git-credential-cache .subversion/auth
    .config/gh .config/hub .config/glab-cli
    .aws .azure .config/gcloud .gsutil .boto .s3cfg .oci .config/doctl .config/rclone .fly .config/netlify
    .wrangler .config/.wrangler .local/share/com.vercel.cli .config/configstore .databrickscfg .kaggle
    .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json
    .docker .config/containers/auth.json .kube .minikube .config/helm .colima .lima
    .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .local/share/gem/credentials
    .config/pypoetry/auth.toml .local/share/uv/credentials .composer/auth.json .config/composer/auth.json
    .m2/settings-security.xml .pgpass .my.cnf .mylogin.cnf
    .huggingface .cache/huggingface/token .cache/huggingface/stored_tokens
    .claude .claude.json .claude.json.backup .config/Claude .anthropic .config/anthropic .codex .openai .gemini .qwen
    .hermes .openclaw .cursor .continue .copilot .aider.conf.yml .ollama/id_ed25519 .config/github-copilot
    .config/opencode .local/share/opencode .config/goose .config/io.datasette.llm .config/Code .config/Cursor
    .local/share/horizon-workbench
    .mozilla .thunderbird .librewolf .config/mozilla .config/google-chrome .config/google-chrome-beta
    .config/chromium .config/BraveSoftware .config/microsoft-edge .config/vivaldi .config/opera
    .cache/mozilla .cache/google-chrome .cache/chromium .cache/BraveSoftware
    .var/app snap/firefox snap/chromium snap/thunderbird .config/Slack .config/discord .config/Signal
    .bash_history .zsh_history .python_history .psql_history .mysql_history .node_repl_history
    .local/share/fish/fish_history .local/share/atuin .config/fish/fish_variables
    Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages _netrc
    AppData/Roaming/Microsoft/Credentials AppData/Local/Microsoft/Credentials AppData/Roaming/Microsoft/Protect
    AppData/Local/Microsoft/Vault AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine AppData/Roaming/gnupg
    AppData/Roaming/gcloud AppData/Roaming/GitHub+CLI AppData/Roaming/Mozilla AppData/Roaming/Thunderbird
    AppData/Local/Google/Chrome/User+Data AppData/Local/Microsoft/Edge/User+Data AppData/Local/BraveSoftware
    AppData/Local/horizon-workbench
    AppData/Roaming/Claude AppData/Roaming/Code AppData/Roaming/Cursor AppData/Roaming/Slack AppData/Roaming/Bitwarden
    Library/Application+Support/Claude Library/Application+Support/Code Library/Application+Support/Cursor
    Library/Application+Support/Slack Library/Application+Support/Bitwarden
    Library/Application+Support/Google/Chrome Library/Application+Support/Firefox
    Library/Application+Support/BraveSoftware Library/Application+Support/Microsoft+Edge
    Library/Application+Support/horizon-workbench
"""
# Tools need these, but people also keep keys in them. They are shown with such values emptied.
_SETTINGS = """
    .npmrc .yarnrc .yarnrc.yml .bunfig.toml .gitconfig .config/git/config .pip/pip.conf .config/pip/pip.conf
    .config/uv/uv.toml .condarc .cargo/config.toml .gradle/gradle.properties .m2/settings.xml .bundle/config
    .profile .bash_profile .bashrc .bash_aliases .zshenv .zprofile .zshrc .config/fish/config.fish
"""
_SYSTEM = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /run/user /run/secrets"
_MOVED = {
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".cache/huggingface": "HF_HOME",
    ".cache": "XDG_CACHE_HOME",
    ".cargo": "CARGO_HOME",
    ".gnupg": "GNUPGHOME",
    ".docker": "DOCKER_CONFIG",
    ".kube": "KUBECONFIG",
    ".netrc": "NETRC",
    ".claude": "CLAUDE_CONFIG_DIR",
    ".codex": "CODEX_HOME",
    ".config/gh": "GH_CONFIG_DIR",
    ".config/gcloud": "CLOUDSDK_CONFIG",
    ".password-store": "PASSWORD_STORE_DIR",
}
_NAMED_BY = ("GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "XAUTHORITY")


def credentials(environment: Mapping[str, str]) -> set[Path]:
    """The real paths of those that exist."""
    named = (source.get(name, "") for source in (environment, os.environ) for name in _NAMED_BY)
    return _existing([*_in_homes(_CREDENTIALS, environment), *_SYSTEM.split(), *named])


def settings(environment: Mapping[str, str]) -> set[Path]:
    return {path for path in _existing(_in_homes(_SETTINGS, environment)) if path.is_file()}


def sockets() -> set[Path]:
    """Those that are bound to a path now. A read-only mount does not stop a connection."""
    try:
        rows = Path("/proc/net/unix").read_bytes().splitlines()[1:]
    except OSError:
        return set()
    names = {os.fsdecode(fields[7]) for row in rows if len(fields := row.split(maxsplit=7)) == 8}
    found = set()
    for path in _existing(names):
        with contextlib.suppress(OSError):
            if stat.S_ISSOCK(path.stat().st_mode):
                found.add(path)
    return found


def _in_homes(names: str, environment: Mapping[str, str]) -> list[str]:
    """Most of them lie in a few folders that do not exist, so those are asked for first."""
    homes = frozenset(filter(None, (environment.get("HOME"), os.environ.get("HOME"), account_home())))
    moved = frozenset(
        (usual, part)
        for usual, variable in _MOVED.items()
        for source in (environment, os.environ)
        for part in source.get(variable, "").split(os.pathsep)
        if part
    )
    return [path for top, paths in _places(names, homes, moved).items() if os.access(top, os.F_OK) for path in paths]


@lru_cache(8)
def _places(names: str, homes: frozenset[str], moved: frozenset[tuple[str, str]]) -> dict[str, list[str]]:
    places: dict[str, list[str]] = {}
    for name in (word.replace("+", " ") for word in names.split()):
        for home in homes:
            places.setdefault(f"{home}/{name.partition('/')[0]}", []).append(f"{home}/{name}")
        for usual, place in moved:
            if f"{name}/".startswith(f"{usual}/"):
                places.setdefault(place, []).append(place + name[len(usual) :])
    return places


def _existing(paths: Iterable[str]) -> set[Path]:
    real = {os.path.realpath(path) for path in paths if os.path.isabs(path) and os.path.exists(path)}
    # A history that is linked to /dev/null must not hide the device.
    return {Path(path) for path in real if path != "/" and not path.startswith(("/dev/", "/proc/"))}
