"""Rules from outside a run: the user's, those that they saved for a project, and a workspace's own file."""

import os
import stat
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from workbench.core.encoding import decode
from workbench.core.errors import BadInput
from workbench.core.events import RulesRead
from workbench.core.policy.rules import Rule, check_pattern
from workbench.core.schema import explain
from workbench.store.home import Home
from workbench.store.settings import ProjectFile, ProjectSettings, RuleLists, change_setting, load_settings

PROJECT_FILE = ".workbench.toml"
Scope = Literal["project", "user"]
_EFFECTS: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")
_LARGEST_FILE = 2**18


class Rulebook:
    """`project` is the person's folder. With a run in a copy, that is the original, which the agent cannot write."""

    def __init__(self, home: Home, project: str | Path | None) -> None:
        self._home, self._project = home, str(project) if project else None
        self._read_at: object = None

    def read(self, earlier: RulesRead | None = None) -> RulesRead:
        """Until it is trusted, the workspace's file can only tighten. It cannot even take its own rules back."""
        settings = load_settings(self._home)
        project = settings.projects.get(self._project or "", ProjectSettings())
        rules = (
            *_rules(settings.rules, "user"),
            *_rules(project.rules, "project"),
            *_rules(project.trusted, "project"),
        )
        try:
            listed = self._file()
        except BadInput:
            if earlier is None:
                raise
            return RulesRead(rules=rules, unvetted=earlier.unvetted)  # an agent may be half-way through editing it
        if project.trusted is not None and listed == project.trusted:
            return RulesRead(rules=rules)
        kept = [rule for rule in earlier.unvetted if rule.effect != "allow"] if earlier else []
        unvetted = (rule for rule in dict.fromkeys((*kept, *_rules(listed, "project"))) if rule not in rules)
        return RulesRead(rules=rules, unvetted=tuple(unvetted))

    def changed(self, earlier: RulesRead) -> RulesRead | None:
        """Cheap enough to ask before every action."""
        marks = [_mark(self._home.settings), _mark(Path(self._project or "", PROJECT_FILE))]
        if marks == self._read_at:
            return None
        now, self._read_at = self.read(earlier), marks
        return None if now == earlier else now

    def trust(self) -> None:
        """Keeps a copy of the file's rules as they are now, so that no later edit of it counts as trusted."""
        change_setting(self._home, (*self._section("project"), "trusted"), self._file().model_dump(mode="json"))

    def distrust(self) -> None:
        change_setting(self._home, (*self._section("project"), "trusted"), None)

    def add(self, scope: Scope, rules: Iterable[Rule]) -> None:
        for rule in rules:
            patterns = dict.fromkeys((*self._saved(scope, rule), check_pattern(rule.pattern)))
            change_setting(self._home, (*self._section(scope), "rules", rule.effect), list(patterns))

    def remove(self, scope: Scope, rules: Iterable[Rule]) -> None:
        for rule in rules:
            saved = self._saved(scope, rule)
            left = [pattern for pattern in saved if check_pattern(pattern) != check_pattern(rule.pattern)]
            if len(left) == len(saved):
                where = f" If it is from {PROJECT_FILE}, change that and trust it again." if scope == "project" else ""
                raise BadInput(f"The {scope} has no saved {rule.effect} rule {rule.pattern!r}.{where}")
            change_setting(self._home, (*self._section(scope), "rules", rule.effect), left or None)

    def _saved(self, scope: Scope, rule: Rule) -> tuple[str, ...]:
        settings = load_settings(self._home)
        owner = settings if scope == "user" else settings.projects.get(self._project or "", ProjectSettings())
        return tuple(getattr(owner.rules, rule.effect))

    def _section(self, scope: Scope) -> tuple[str, ...]:
        if scope == "user":
            return ()
        if not self._project:
            raise BadInput("A project's rule needs the project's folder.")
        return "projects", self._project

    def _file(self) -> RuleLists:
        if not self._project:
            return RuleLists()
        path = Path(self._project, PROJECT_FILE)
        try:
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                data = file.read(_LARGEST_FILE + 1) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None
            text = decode(data) if data is not None and len(data) <= _LARGEST_FILE else None
            if text is None:
                raise BadInput(f"{path} is not a text file of {_LARGEST_FILE // 1024} KB at most.")
            return ProjectFile.model_validate(tomllib.loads(text)).rules
        except (FileNotFoundError, NotADirectoryError):
            return RuleLists()
        except ValidationError as error:
            raise BadInput(f"{path}: {explain(error)}.") from error
        except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
            raise BadInput(f"Cannot read {path}: {error}.") from error


def _rules(lists: RuleLists | None, scope: Scope) -> list[Rule]:
    return [
        Rule(effect=effect, pattern=check_pattern(pattern), scope=scope)
        for effect in _EFFECTS
        for pattern in (getattr(lists, effect) if lists else ())
    ]


def _mark(path: Path) -> object:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
