"""Parts a project's file into what counts and what is left out."""

import json
import shlex
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.core.text import one_line, visible
from workbench.store.settings.files import SettingsFile
from workbench.store.settings.keys import ADDED_UP, RECORDS, only_for_user
from workbench.store.settings.models import ProjectSettings, Settings
from workbench.store.settings.paths import KeyPath, Leaves, dotted, leaves
from workbench.store.settings.powers import power

_MOST_NOTES = 12


class Withheld(NamedTuple):
    path: KeyPath
    value: Any
    would: str

    def __str__(self) -> str:
        """Nothing is cut or hidden, since the person answers for it."""
        return f"{visible(dotted(self.path))} = {visible(json.dumps(storable(self.value), ensure_ascii=False))}"


@dataclass(frozen=True)
class Vetted:
    file: SettingsFile | None = None
    values: Leaves = field(default_factory=dict)
    untrusted: tuple[Withheld, ...] = ()
    misplaced: tuple[KeyPath, ...] = ()  # only the user's file can hold them
    lost_checks: tuple[str, ...] = ()  # trusted, and no longer in the file
    trusted: bool = False  # some version of it

    def where(self, path: KeyPath) -> str:
        return self.file.where(path) if self.file else ""

    def notes(self) -> list[str]:
        if not self.file:
            return []
        notes = [
            f"{self.where(each.path)}: {one_line(str(each), 200)} is left out, since it would {each.would}."
            for each in self.untrusted[:_MOST_NOTES]
        ]
        notes += [f"So are {len(self.untrusted) - _MOST_NOTES} more."] if len(self.untrusted) > _MOST_NOTES else []
        notes += self.lost_notes()
        if notes:
            folder = shlex.quote(str(self.file.path.parent))
            notes.append(f"If the file is as you want it, trust it: workbench settings trust {folder}")
        return notes + self.misplaced_notes()

    def lost_notes(self) -> list[str]:
        return [f"{self.where(())} no longer has the trusted check `{one_line(each)}`." for each in self.lost_checks]

    def misplaced_notes(self) -> list[str]:
        return [
            f"{self.where(path)}: `{one_line(dotted(path))}` is left out. Only your own settings file can hold it."
            for path in self.misplaced[:_MOST_NOTES]
        ]


def given(settings: Settings) -> Leaves:
    """What a file or the environment has set, in one form however it was typed."""
    return leaves(settings.model_dump(mode="json", exclude_unset=True))


def storable(value: Any) -> Any:
    return "none" if value is None else value


def trust_record(project: str, path: KeyPath) -> KeyPath:
    """Where the user's file keeps the trusted copy of a value."""
    rest = ("trusted", path[1]) if path[0] == "rules" else ("trusted_settings", dotted(path))
    return "projects", project, *rest


def vet(file: SettingsFile, user: Settings) -> Vetted:
    """Trust is in values, not in the file: what is changed or added later is left out again."""
    record = user.projects.get(str(file.path.parent), ProjectSettings())
    trusted = record.trusted_settings | {"rules.allow": list(record.trusted.allow if record.trusted else ())}
    values: Leaves = {}
    untrusted, misplaced = [], []
    for path, value in given(file.settings).items():
        known = trusted.get(dotted(path))
        if only_for_user(path):
            misplaced.append(path[:1] if path[0] in RECORDS else path)
        elif path[0] in ADDED_UP:
            new = {item: power(path, item, user) for item in value if item not in _list(known)}
            untrusted += [Withheld(path, [item], would) for item, would in new.items() if would]
            if kept := [item for item in value if not new.get(item)]:
                values[path] = kept
        elif (would := power(path, value, user)) and known != storable(value):
            untrusted.append(Withheld(path, value, would))
        else:
            values[path] = value
    # Half a price is none.
    unpriced = {each.path[:2] for each in untrusted if each.path[0] == "prices"}
    values = {path: value for path, value in values.items() if path[:2] not in unpriced}
    lost = tuple(str(check) for check in _list(trusted.get("checks")) if check not in file.settings.checks)
    ever = record.trusted is not None or bool(record.trusted_settings)
    return Vetted(file, values, tuple(untrusted), tuple(dict.fromkeys(misplaced)), lost, ever)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
