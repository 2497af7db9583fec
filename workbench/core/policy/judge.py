"""Decides whether a call runs, waits at a gate or is refused: deny rules, ask rules, allow rules, then the level."""

from workbench.core.messages import Role, ToolCall
from workbench.core.policy.addresses import fits_host, likely_host
from workbench.core.policy.always import offer, path_rule, with_allowed
from workbench.core.policy.destruction import is_unguarded
from workbench.core.policy.globs import literal
from workbench.core.policy.matching import allows_path, fits_tool, named, restricts_path, rules_of
from workbench.core.policy.protect import is_protected
from workbench.core.policy.rules import PATH_TOOLS, SHELL_TOOLS, WRITING_TOOLS
from workbench.core.policy.setting import Ruling, Setting
from workbench.core.policy.shell import judge_shell
from workbench.core.text import one_line

__all__ = ["Ruling", "Setting", "judge_call", "judge_check"]

_ALLOW = Ruling("allow")
_ANSWERS = ("report", "verdict")  # without these a turn could not end


def judge_call(
    setting: Setting, role: Role, call: ToolCall, changes_files: bool, real_path: str | None = None
) -> Ruling:
    """`real_path` is where a file tool's path leads once links are resolved. The tool refuses a malformed call."""
    if role == "manager" or call.name in _ANSWERS or call.broken is not None:
        return _ALLOW
    if call.name in SHELL_TOOLS:
        command = call.arguments.get("command")
        in_view = role == "auditor"
        return judge_shell(setting, call.name, command, in_view=in_view) if isinstance(command, str) else _ALLOW
    if call.name not in PATH_TOOLS:
        ruling = _judge_tool(setting, role, call.name, changes_files)
        url = None if call.name == "read_page" else call.arguments.get("url")  # that one reads a stored copy
        return ruling if ruling.effect == "deny" else _judge_address(setting, url) or ruling
    path = call.arguments.get("path", "." if call.name == "search" else None)
    if not isinstance(path, str):
        return _ALLOW
    # The file tools expand a lone ~ only, and not ~name.
    given = (
        f"./{each}" if each[:1] == "~" and each[1:2] not in ("", "/") else each for each in (path, real_path or path)
    )
    paths = list(dict.fromkeys(filter(None, map(setting.locate, given))))
    return _judge_paths(setting, role, call.name, paths, changes_files)


def judge_check(setting: Setting, command: str) -> Ruling:
    return judge_shell(setting, "shell", command, in_view=True)


def _judge_paths(setting: Setting, role: Role, tool: str, paths: list[str], changes_files: bool) -> Ruling:
    if why := _path_restriction(setting, "deny", tool, paths):
        return Ruling("deny", why)
    for path in paths if tool in WRITING_TOOLS else ():
        if is_protected(setting.relative(path) or ".", setting.protect, setting.folds):
            return Ruling("deny", f"{_shown(setting, path)} is protected, so it cannot be changed.")
    if role != "executor":
        return _ALLOW
    if why := _path_restriction(setting, "ask", tool, paths):
        return Ruling("ask", why)
    uncovered = [path for path in paths if not allows_path(setting, tool, path)]
    if not changes_files or not uncovered or setting.autonomy == "full":
        return _ALLOW
    if unguarded := [path for path in paths if is_unguarded(path, setting)]:
        why = f"{_shown(setting, unguarded[0])} is outside the workspace, where no snapshot can undo a change."
    elif setting.autonomy == "ask":
        why = f"No allow rule covers {tool} on {_shown(setting, uncovered[0])}."
    else:
        return _ALLOW
    always = offer(path_rule(tool, path, setting) for path in uncovered)
    trial = with_allowed(setting, always)
    return Ruling("ask", why, always=always if all(allows_path(trial, tool, path) for path in paths) else ())


def _path_restriction(setting: Setting, effect: str, tool: str, paths: list[str]) -> str:
    for rule in rules_of(setting, effect):
        for path in paths:
            if restricts_path(rule, tool, path, setting):
                return f"Using {tool} on {_shown(setting, path)} meets {named(rule)}."
    return ""


def _judge_address(setting: Setting, url: object) -> Ruling | None:
    """A rule against a host holds for every tool that takes a `url`, such as a browser's."""
    host = likely_host(url) if isinstance(url, str) else None
    for rule in (*rules_of(setting, "deny"), *rules_of(setting, "ask")):
        if fits_host(rule.pattern, host):
            return Ruling(rule.effect, f"The host {host} meets {named(rule)}.")
    return None


def _judge_tool(setting: Setting, role: Role, tool: str, changes_files: bool) -> Ruling:
    fitting = {rule.effect: rule for rule in reversed(setting.rules) if fits_tool(rule, tool)}
    shown = one_line(tool)
    if "deny" in fitting:
        return Ruling("deny", f"The tool {shown} meets {named(fitting['deny'])}.")
    external = changes_files and tool.startswith("mcp__")
    if role != "executor" and not external:
        return _ALLOW
    if "ask" in fitting:
        return Ruling("ask", f"The tool {shown} meets {named(fitting['ask'])}.")
    if "allow" in fitting or not changes_files or setting.autonomy == "full":
        return _ALLOW
    if not external and setting.autonomy == "guarded":
        return _ALLOW
    problem = "is not marked read-only, and no snapshot can undo it" if external else "is covered by no allow rule"
    always = offer([literal(tool)])
    works = any(fits_tool(rule, tool) for rule in rules_of(with_allowed(setting, always), "allow"))
    return Ruling("ask", f"The tool {shown} {problem}.", always=always if works else ())


def _shown(setting: Setting, path: str) -> str:
    return one_line(setting.shown(path), 200)
