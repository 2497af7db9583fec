"""Short ways to ask for a ruling. No command in these tests is ever run."""

from dataclasses import replace
from typing import Any

from workbench.core.config import REBUILDABLE, Autonomy
from workbench.core.messages import Role, ToolCall
from workbench.core.policy.judge import Ruling, Setting, judge_call
from workbench.core.policy.rules import Rule, check_pattern

WORKSPACE = "/home/ada/project"
LEVELS: tuple[Autonomy, ...] = ("ask", "guarded", "full")


def at(level: Autonomy, *allow: str, ask: str = "", deny: str = "", **more: Any) -> Setting:
    rules = [Rule(effect="allow", pattern=check_pattern(pattern)) for pattern in allow]
    rules += [Rule(effect="ask", pattern=check_pattern(ask))] if ask else []
    rules += [Rule(effect="deny", pattern=check_pattern(deny))] if deny else []
    return replace(Setting(level, tuple(rules), WORKSPACE, rebuildable=REBUILDABLE), **more)


def call(setting: Setting, tool: str, role: Role = "executor", real: str | None = None, **arguments: Any) -> Ruling:
    changes_files = not any(word in tool for word in ("read", "search"))
    return judge_call(setting, role, ToolCall(id="1", name=tool, arguments=arguments), changes_files, real)


def shell(setting: Setting, command: str, role: Role = "executor") -> Ruling:
    return call(setting, "shell", role, command=command)


def table(text: str) -> list[str]:
    """One command a line, with ⏎ for a line break inside it."""
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]
