"""The narrow rules that "always allow" offers."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.core.errors import BadInput
from workbench.core.policy.command import Command, among
from workbench.core.policy.destruction import DATABASE_CLIENTS
from workbench.core.policy.embedded import runs_its_input
from workbench.core.policy.globs import literal
from workbench.core.policy.parts import Part
from workbench.core.policy.rules import Rule, check_pattern, join_words
from workbench.core.policy.setting import Setting
from workbench.core.policy.touches import touches

_MOST_RULES = 8

# No further argument makes one of these risky, so their rule ends in *. All others get their exact words.
_OPEN_ENDED = frozenset(
    (*start.split(), verb)
    for start, verbs in {
        "": "ls cat head tail wc grep diff cmp echo pwd cd which stat file du cut tr jq sleep true test [ [[ "
        "pytest mypy ruff black flake8 pyright tsc eslint prettier jest vitest",
        "git": "add commit status diff log show blame rev-parse ls-files",
        "cargo": "build check test clippy fmt",
        "go": "build test vet fmt",
        "npm": "test",
        "pnpm": "test",
        "yarn": "test",
        "python -m": "pytest unittest mypy",
        "python3 -m": "pytest unittest mypy",
        "uv run": "pytest mypy ruff",
    }.items()
    for verb in among(verbs)
)


def command_rule(part: Part) -> str | None:
    """None if the words do not tell what the command does, so that the same words could do worse."""
    words = part.written.words
    texts = tuple(word.text for word in words)
    if start := next((texts[:length] for length in (1, 2, 3) if texts[:length] in _OPEN_ENDED), None):
        return join_words((*map(literal, start), "*"))
    if not words or not all(word.sure for word in words) or any(map(_depends_on_more, part.runs)):
        return None
    return join_words(map(literal, texts))


def path_rule(tool: str, path: str, setting: Setting) -> str | None:
    inside = setting.relative(path)
    if inside == "" or path == "/" or path.startswith("/~"):
        return None
    return f"{tool}:{literal(inside or path)}"


def offer(patterns: Iterable[str | None]) -> tuple[str, ...]:
    """All of the patterns, or none if one is missing or could not be saved."""
    try:
        checked = tuple(dict.fromkeys(check_pattern(pattern or "") for pattern in patterns))
    except BadInput:
        return ()
    return checked if len(checked) <= _MOST_RULES else ()


def with_allowed(setting: Setting, patterns: Iterable[str]) -> Setting:
    return replace(setting, rules=(*setting.rules, *(Rule(effect="allow", pattern=pattern) for pattern in patterns)))


def _depends_on_more(command: Command) -> bool:
    if command.name in ("xargs", "parallel", "shell", "start_process") or runs_its_input(command):
        return True
    if command.name in DATABASE_CLIENTS:
        return bool(command.stdin or command.fed_by or command.reads)
    # After a cd, the same words would remove other files.
    return command.folders != (".",) and any(touch.how == "remove" for touch in touches(command))
