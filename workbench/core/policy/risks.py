"""What the level `guarded` asks about."""

import re

from workbench.core.policy import catalog, network
from workbench.core.policy.catalog import Risk, listed_risk
from workbench.core.policy.command import Command, among, has_flag, operands, values
from workbench.core.policy.destruction import destruction
from workbench.core.policy.setting import Setting

_ONLY_LOOKS = among("list show events export replay demo")
_TAKES_DRY_RUN = among("git npm pnpm yarn bun cargo uv poetry kubectl oc helm make rsync wrangler semantic-release aws")
_DOCKERS = among("docker podman docker-compose")


def risk_of(command: Command, setting: Setting) -> Risk | None:
    if _is_rehearsal(command):
        return None
    return _outward(command, setting) or destruction(command, setting) or _system(command, setting)


def steers_a_run(command: Command) -> bool:
    if not re.fullmatch(r"(?i)workbench(\.exe|\.(cli|__main__)[\w.]*)?", command.name):
        return False
    verb = operands(command.arguments)[:1]
    return bool(verb) and verb[0] not in _ONLY_LOOKS and command.arguments[-1] not in ("-h", "--help")


def _is_rehearsal(command: Command) -> bool:
    arguments = command.arguments
    if command.writes or command.name in ("sudo", "doas", "ssh", "rm"):
        return False
    if arguments in (("--version",), ("--help",)) or (len(arguments) <= 3 and arguments[-1:] == ("--help",)):
        return True
    dry = any(re.fullmatch(r"--dry-?run(=(client|server|true))?", argument) for argument in arguments)
    return dry and command.name in _TAKES_DRY_RUN and "--no-dry-run" not in arguments


def _outward(command: Command, setting: Setting) -> Risk | None:
    name, arguments = command.name, command.arguments
    risk = listed_risk(command, setting.confined)
    if risk == catalog.PUSH and _is_forced(command):
        return Risk("pushes by force or deletes a branch, which can destroy a remote's history", outside=True)
    if risk:
        return risk
    if network.sends_data(command):
        return Risk("sends data to another machine")
    if network.reaches_a_host(command):
        return Risk("logs in to another machine", outside=True)
    if network.runs_a_download(command):
        return Risk("runs a script straight from a download")
    if name in ("gh", "glab") and arguments[:1] == ("api",):
        methods = [method.upper() for method in values(arguments, "-X", "--method")]
        fields = has_flag(arguments, "", "-f", "-F", "--field", "--raw-field", "--input")
        return catalog.FORGE if methods != ["GET"] and (methods or fields) else None
    if name in _DOCKERS:
        return _docker(command, setting)
    return catalog.DEPLOY if re.fullmatch(r"deploy([_-]\w+)?\.(sh|py)", _script_name(command)) else None


def _is_forced(command: Command) -> bool:
    forced = has_flag(command.arguments, "fd", "--force", "--force-with-lease", "--delete", "--mirror", "--prune")
    return forced or any(argument.startswith(("+", ":")) for argument in command.arguments)


def _script_name(command: Command) -> str:
    run = command.name in ("bash", "sh", "python", "python3") and command.arguments
    return command.arguments[0].rpartition("/")[2] if run else command.name


def _docker(command: Command, setting: Setting) -> Risk | None:
    arguments = command.arguments
    if "--push" in arguments:
        return catalog.PUBLISH
    if "down" in arguments and has_flag(arguments, "v", "--volumes"):
        return catalog.CONTAINERS
    if "--privileged" in arguments or any(argument.startswith("/:") for argument in arguments):
        return catalog.PRIVILEGE
    # The sandbox hides the daemon's socket, so only an approved call can work.
    if setting.confined and not {"config", "version"} & set(operands(arguments, ("-f",))[:2]):
        return Risk("uses the container daemon, which has rights beyond the sandbox", outside=True)
    return None


def _system(command: Command, setting: Setting) -> Risk | None:
    name, arguments = command.name, command.arguments
    if setting.confined:
        return None
    verbs = set(operands(arguments)[:2])
    installs = bool(verbs & {"install", "i", "add", "uninstall", "remove"})
    changes = (
        (name in ("npm", "pnpm", "yarn", "bun") and installs and bool({"-g", "--global", "global"} & set(arguments)))
        or (name in ("pip", "pip3", "uv") and has_flag(arguments, "", "--user", "--system", "--break-system-packages"))
        or (name == "git" and "config" in verbs and _sets_global_config(command))
        or (name == "crontab" and "-l" not in arguments)
        or (name == "sysctl" and any("=" in argument for argument in arguments))
        or (name == "dpkg" and has_flag(arguments, "irP", "--install", "--remove", "--purge"))
        or (name == "pacman" and has_flag(arguments, "SRU"))
    )
    return catalog.SYSTEM if changes else None


def _sets_global_config(command: Command) -> bool:
    changes = len(operands(command.arguments)) > 2 or "--unset" in command.arguments
    return changes and has_flag(command.arguments, "", "--global", "--system")
