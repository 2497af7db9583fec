"""Rules from outside a run: the user's, those that they saved for a project, and a workspace's own file."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from workbench.core.errors import BadInput
from workbench.core.events import RulesRead
from workbench.core.policy.rules import Rule
from workbench.store.home import Home
from workbench.store.settings import PROJECT_FILE as PROJECT_FILE
from workbench.store.settings import ProjectSettings, RuleLists, change_setting, load_settings
from workbench.store.settings.editing import edit
from workbench.store.settings.files import SettingsFile
from workbench.store.typed_rules import read_pattern

Scope = Literal["project", "user"]
_EFFECTS: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")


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
            self._change(scope, rule, lambda saved, pattern: list(dict.fromkeys((*saved, pattern))))

    def remove(self, scope: Scope, rules: Iterable[Rule]) -> None:
        def without(saved: list[str], pattern: str) -> list[str]:
            left = [each for each in saved if read_pattern(each) != pattern]
            if len(left) == len(saved):
                where = f" If it is from {PROJECT_FILE}, change that and trust it again." if scope == "project" else ""
                raise BadInput(f"The {scope} has no saved {rule.effect} rule {rule.pattern!r}.{where}")
            return left

        for rule in rules:
            self._change(scope, rule, without)

    def _change(self, scope: Scope, rule: Rule, change: Callable[[list[str], str], list[str]]) -> None:
        """The list is read and written in one turn, so that two changes at once both count."""
        path, pattern = (*self._section(scope), "rules", rule.effect), read_pattern(rule.pattern)
        load_settings(self._home)  # which names a list that is broken
        edit(self._home, self._home.settings, lambda values: {path: change(values.get(path, []), pattern) or None})

    def _section(self, scope: Scope) -> tuple[str, ...]:
        if scope == "user":
            return ()
        if not self._project:
            raise BadInput("A project's rule needs the project's folder.")
        return "projects", self._project

    def _file(self) -> RuleLists:
        return SettingsFile(Path(self._project, PROJECT_FILE)).settings.rules if self._project else RuleLists()


def _rules(lists: RuleLists | None, scope: Scope) -> list[Rule]:
    return [
        Rule(effect=effect, pattern=read_pattern(pattern), scope=scope)
        for effect in _EFFECTS
        for pattern in (getattr(lists, effect) if lists else ())
    ]


def _mark(path: Path) -> object:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
