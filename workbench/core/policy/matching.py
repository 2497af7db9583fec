"""Whether a rule fits. An allow rule is read narrowly, and a deny or ask rule widely."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from workbench.core.filenames import folded
from workbench.core.policy.command import Command, Word
from workbench.core.policy.globs import fits, literal, path_fits
from workbench.core.policy.rules import (
    PATH_TOOLS,
    READING_TOOLS,
    SHELL_TOOLS,
    WRITING_TOOLS,
    Rule,
    command_pattern,
    path_pattern,
    tool_name,
)
from workbench.core.policy.setting import Setting, home_above


def rules_of(setting: Setting, *effects: str) -> list[Rule]:
    return [rule for rule in setting.rules if rule.effect in effects]


def named(rule: Rule) -> str:
    return f"the {rule.scope}'s {rule.effect} rule `{rule.pattern}`"


def fits_tool(rule: Rule, tool: str) -> bool:
    """A glob with no underscore, such as s*, is meant for commands."""
    glob, name = (rule.pattern, tool) if rule.effect == "allow" else (tool_name(rule.pattern), tool_name(tool))
    return glob in (name, "*") or ("_" in glob and fnmatchcase(name, glob))


def allows_path(setting: Setting, tool: str, path: str) -> bool:
    return any(_fits_path(rule, (tool,), path, setting) for rule in rules_of(setting, "allow"))


def restricts_path(rule: Rule, tool: str, path: str, setting: Setting) -> bool:
    """A rule against one way to read or write a file holds for the other way too."""
    if fits_tool(rule, tool):
        return True
    kin = WRITING_TOOLS if tool in WRITING_TOOLS else READING_TOOLS
    return path_pattern(rule.pattern) is not None and _fits_path(rule, kin, path, setting)


def allows_command(setting: Setting, tool: str, command: Command) -> bool:
    if command.doubt or any(_might_restrict(rule, command) for rule in rules_of(setting, "deny", "ask")):
        return False
    patterns = (_globs(rule, tool) for rule in rules_of(setting, "allow"))
    return not command.words or any(fits(globs, command.words, "*", _surely_fits) for globs in patterns)


def restricts_command(rule: Rule, tool: str, command: Command, folds: bool = False) -> bool:
    if not (globs := _globs(rule, tool)) or not command.words:
        return False
    program = folded(command.name).removesuffix(".exe") if folds else command.name
    for name in dict.fromkeys((command.words[0].text, command.name, program)):
        words = (name, *command.arguments)
        if fits(globs, words, "*", fnmatchcase) or fnmatchcase(" ".join(words), " ".join(globs)):
            return True
    return False


def _globs(rule: Rule, tool: str) -> tuple[str, ...]:
    if (rule.pattern if rule.effect == "allow" else tool_name(rule.pattern)) in ("shell", tool):
        return ("*",)
    return () if rule.pattern in (*PATH_TOOLS, *SHELL_TOOLS) else command_pattern(rule.pattern)


def _fits_path(rule: Rule, tools: Iterable[str], path: str, setting: Setting) -> bool:
    if not (parts := path_pattern(rule.pattern)):
        return any(fits_tool(rule, tool) for tool in tools)
    tool_glob, glob = parts[0], setting.spelled(parts[1])
    subject = path if glob.startswith("/") else setting.relative(path)
    if subject is None or not any(fnmatchcase(tool, tool_glob) for tool in tools):
        return False
    if rule.effect == "allow":
        placed = glob.startswith("/") or setting.is_surely_within(path, setting.root)
        return placed and path_fits(subject, glob, anywhere=False)
    if subject.startswith("/~/"):  # the workspace does not tell where the home is, but the rule may
        subject = home_above(glob) + subject[2:]
    readings = {(subject, glob), (setting.plain(subject), setting.plain(glob))}
    return any(path_fits(each, read, anywhere=True) for name, read in readings for each in (name, f"{name}/\0"))


def _surely_fits(word: Word, glob: str) -> bool:
    if not word.sure:
        return False
    if glob in (word.text, literal(word.text)):
        return True
    return not word.wild and ".." not in word.text.split("/") and fnmatchcase(word.text, glob)


def _might_restrict(rule: Rule, command: Command) -> bool:
    """Whether some value of the command's expansions would make the rule fit."""
    globs = command_pattern(rule.pattern)
    known = next((index for index, word in enumerate(command.words) if not word.sure), None)
    if known is None or not globs:
        return False
    before = command.words[:known]
    starts = (globs[:length] for length in range(len(globs) + 1))
    return any(fits(start, before, "*", lambda word, glob: fnmatchcase(word.text, glob)) for start in starts)
