"""Commands that destroy much at once, or that change files which no snapshot holds."""

import posixpath
import re

from workbench.core.policy.catalog import DATABASE, DISK, Risk
from workbench.core.policy.command import UNKNOWN, Command, among, has_flag, operands
from workbench.core.policy.setting import Setting
from workbench.core.policy.touches import Touch, touches
from workbench.core.text import one_line

DATABASE_CLIENTS = among("psql mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client cqlsh mongo mongosh redis-cli")
_SCRATCH = ("/tmp", "/var/tmp", "/dev/shm", "/dev/tcp", "/dev/udp")
_SYSTEM_FOLDERS = re.compile(r"/(bin|boot|dev|etc|lib\w*|mnt|opt|root|sbin|srv|usr|var|(home|Users)(/[^/]+)?)")
_EVERYTHING = re.compile(r"\*+|\.\*|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*")
_DESTROYS_DATA = re.compile(
    r"\b(drop\s+(table|database|schema|keyspace|column)\b|truncate\s+[\w\"`]|flush(all|db)\b|dropDatabase\b"
    r"""|delete\s+from\s+[\w."`]+\s*(;|$)|deleteMany\(\s*(\{\s*\})?\s*\))|\.drop\(""",
    re.IGNORECASE | re.MULTILINE,
)


def destruction(command: Command, setting: Setting) -> Risk | None:
    if command.name == "git" and (risk := _git(command, setting)):
        return risk
    if command.name in DATABASE_CLIENTS and (risk := _database(command)):
        return risk
    found = touches(command)
    if command.name in ("chmod", "chown", "chgrp") and not setting.confined:
        found += [Touch("write", path) for path in operands(command.arguments)[1:]]
    if command.name == "rsync" and has_flag(command.arguments, "", "--delete"):
        found += [Touch("remove", path) for path in operands(command.arguments)[-1:]]
    risks = (_touch(touch, command, setting) for touch in found if touch.how != "read")
    return next(filter(None, risks), None)


def is_unguarded(path: str, setting: Setting) -> bool:
    """Whether nothing would stop a change to this file, and no snapshot undo it."""
    allowed = (setting.root, *setting.writable, *_SCRATCH)
    return not setting.confined and not any(setting.is_surely_within(path, folder) for folder in allowed)


def _touch(touch: Touch, command: Command, setting: Setting) -> Risk | None:
    if touch.how == "remove" and (unset := re.fullmatch(r"\$\{(\w+)\}/\*?", touch.path)) and unset[1] != "__":
        return Risk(f"deletes from the root of the disk if ${unset[1]} is not set", local=True)
    path = None if touch.path.startswith("$") else setting.locate(touch.path, command.folders[0])
    if path is None:
        return None
    if re.match(r"/dev/(sd|hd|vd|xvd|nvme|mmcblk|disk)", path):
        return DISK
    # A move loses nothing, unless it takes away the repository or a whole folder.
    gathers = command.name == "mv" and _EVERYTHING.fullmatch(posixpath.basename(path))
    if touch.how == "remove" and not gathers and command.name != "rmdir" and (what := _wide(path, setting)):
        return Risk(f"{'moves' if command.name == 'mv' else 'deletes'} {what}", local=True)
    if is_unguarded(path, setting):
        verb = "deletes" if touch.how == "remove" else "writes"
        return Risk(f"{verb} {one_line(setting.shown(path))} outside the workspace, and no sandbox confines it")
    return None


def _wide(path: str, setting: Setting) -> str:
    while _EVERYTHING.fullmatch(posixpath.basename(path)):
        path = posixpath.dirname(path)
    inside = setting.relative(path)
    if inside == "":
        return "the whole workspace"
    if inside is not None:
        history = re.fullmatch(rf"\.git(\*|/objects|/refs|/{re.escape(UNKNOWN)}/\*)?", setting.plain(inside))
        return "the repository's history" if history else ""
    if setting.plain(path) == setting.plain(setting.home):
        return "the home folder"
    if setting.is_within(setting.root, path):
        return "a folder that holds the workspace"
    if path in setting.writable or posixpath.dirname(path) == setting.home or _SYSTEM_FOLDERS.fullmatch(path):
        return "" if UNKNOWN in path else f"all of {one_line(setting.shown(path))}, which no snapshot holds"
    return ""


def _git(command: Command, setting: Setting) -> Risk | None:
    verb, options = "".join(command.arguments[:1]), command.arguments[1:]
    folder = setting.locate(".", command.folders[0])
    if folder and setting.relative(folder) is None and any(setting.is_surely_within(folder, each) for each in _SCRATCH):
        return None
    paths = operands(options, ("-e", "--exclude", "-s", "--source"))
    everything = any(
        path in (":/", "*") or setting.relative(setting.locate(path, folder) or "") == "" for path in paths
    )
    if verb == "clean" and not has_flag(options, "n", "--dry-run") and (everything or not paths):
        return Risk("deletes every untracked file", local=True)
    unstages = has_flag(options, "S", "--staged") and not has_flag(options, "W", "--worktree")
    if (
        (verb == "reset" and "--hard" in options)
        or (verb in ("checkout", "restore") and everything and not unstages)
        or (verb in ("checkout", "switch") and has_flag(options, "", "-f", "--force", "--discard-changes"))
    ):
        return Risk("discards all uncommitted changes", local=True)
    if verb in ("filter-branch", "filter-repo") or command.arguments[:2] in (("stash", "clear"), ("reflog", "expire")):
        return Risk("destroys part of the repository's history", local=True)
    return None


def _database(command: Command) -> Risk | None:
    if not _DESTROYS_DATA.search("\n".join((*command.arguments, command.input))):
        return None
    if command.name not in ("sqlite3", "duckdb"):
        return DATABASE
    scratch = "".join(operands(command.arguments)[:1]).startswith((":memory:", "/tmp/"))
    return None if scratch else Risk(DATABASE.does, local=True)
