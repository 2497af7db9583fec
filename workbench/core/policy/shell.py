"""Rules on a command line, part by part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.core.policy.always import command_rule, offer, path_rule, with_allowed
from workbench.core.policy.catalog import Risk
from workbench.core.policy.command import Command
from workbench.core.policy.matching import (
    allows_command,
    allows_path,
    named,
    restricts_command,
    restricts_path,
    rules_of,
)
from workbench.core.policy.parts import Part, parts_of
from workbench.core.policy.protect import holds_protected, is_protected
from workbench.core.policy.risks import risk_of, steers_a_run
from workbench.core.policy.rules import path_pattern
from workbench.core.policy.setting import Ruling, Setting
from workbench.core.policy.touches import is_sink, touches
from workbench.core.text import one_line

_TOO_COMPLEX = "The command is too long or too deeply nested to judge"


@dataclass(frozen=True)
class _Gap:
    """Something that no allow rule covers."""

    why: str
    pattern: str | None = None  # the rule that would


def judge_shell(setting: Setting, tool: str, text: str, *, in_view: bool) -> Ruling:
    """`in_view`: it is the auditor's or a check, and its changes to files are thrown away."""
    if (parts := parts_of(text)) is None:
        if rules_of(setting, "deny"):
            return Ruling("deny", f"{_TOO_COMPLEX} against the deny rules, so split it into smaller ones.")
        asks = setting.autonomy != "full" or rules_of(setting, "ask")
        return Ruling("ask", f"{_TOO_COMPLEX}.") if asks else Ruling("allow")
    if why := next(_refusals(setting, tool, parts, in_view), None):
        return Ruling("deny", why)
    risks = [list(_risks(setting, part, in_view)) for part in parts]
    outside = setting.confined and any(risk.outside for found in risks for risk in found)
    watched = [part for part, found in zip(parts, risks, strict=True) if found or not in_view]
    if why := next(_restrictions(setting, "ask", tool, watched), None):
        return Ruling("ask", why, outside)
    if setting.autonomy == "full":
        return Ruling("allow", outside=outside)
    gates_all = setting.autonomy == "ask" and not in_view
    gated = [(part, found) for part, found in zip(parts, risks, strict=True) if found or gates_all]
    open_parts = [(part, found, gaps) for part, found in gated if (gaps := list(_gaps(setting, tool, part, gates_all)))]
    if not open_parts:
        return Ruling("allow", outside=outside)
    part, found, gaps = max(open_parts, key=lambda each: bool(each[1]))
    why = f"{_quoted(part.written)} {found[-1].does}." if found else gaps[0].why
    always = offer(gap.pattern for _, _, gaps in open_parts for gap in gaps)
    trial = with_allowed(setting, always)
    works = not any(next(_gaps(trial, tool, part, gates_all), None) for part, _, _ in open_parts)
    return Ruling("ask", why, outside, always if works else ())


def _refusals(setting: Setting, tool: str, parts: Sequence[Part], in_view: bool) -> Iterator[str]:
    yield from _restrictions(setting, "deny", tool, parts)
    for part in parts:
        for command in part.runs:
            if steers_a_run(command):
                yield f"{_quoted(part.written)} would steer a run, which only the person may do."
            for path in _protected(setting, command) if setting.protect and not in_view else ():
                yield f"{_quoted(part.written)} would change {one_line(path)}, which is protected."


def _restrictions(setting: Setting, effect: str, tool: str, parts: Sequence[Part]) -> Iterator[str]:
    for rule in rules_of(setting, effect):
        for part in parts:
            for command in part.runs:
                if restricts_command(rule, tool, command, setting.folds):
                    yield f"{_quoted(part.written)} meets {named(rule)}."
                for touch in touches(command) if path_pattern(rule.pattern) else ():
                    like = "read_file" if touch.how == "read" else "write_file"
                    for path in filter(None, (setting.locate(touch.path, folder) for folder in command.folders)):
                        if restricts_path(rule, like, path, setting):
                            yield f"{_quoted(part.written)} {touch.how}s a file under {named(rule)}."


def _protected(setting: Setting, command: Command) -> Iterator[str]:
    for touch in touches(command) if command.name != "mkdir" else ():
        place = None if "$" in touch.path else setting.locate(touch.path, command.folders[0])
        path = setting.relative(place) if place and touch.how != "read" else None
        if not path or set(path.split("/")) & set(setting.rebuildable):
            continue
        tests = (is_protected, holds_protected) if touch.how == "remove" else (is_protected,)
        if any(test(path, setting.protect, setting.folds) for test in tests):
            yield path


def _risks(setting: Setting, part: Part, in_view: bool) -> Iterator[Risk]:
    for command in part.runs:
        risk = risk_of(command, setting)
        if risk and not (risk.local and in_view and setting.confined):
            yield risk


def _gaps(setting: Setting, tool: str, part: Part, gates_all: bool) -> Iterator[_Gap]:
    command = part.written
    if command.doubt:
        yield _Gap(f"No allow rule can cover {_quoted(command)}, because {command.doubt}.")
    elif not allows_command(setting, tool, command):
        yield _Gap(f"No allow rule covers {_quoted(command)}.", command_rule(part))
    for target in command.writes:
        if target.sure and is_sink(target.text):
            continue
        if not gates_all and not risk_of(replace(command, words=(), writes=(target,)), setting):
            continue
        for folder in command.folders:
            path = setting.locate(target.text, folder) if target.sure and not target.wild else None
            if path is None:
                yield _Gap(f"{_quoted(command)} writes to a file that is not known before it runs.")
            elif not allows_path(setting, "write_file", path):
                why = f"No allow rule covers the write to {one_line(setting.shown(path))} in {_quoted(command)}."
                yield _Gap(why, path_rule("write_file", path, setting))


def _quoted(command: Command) -> str:
    return f"`{one_line(command.source)}`"
