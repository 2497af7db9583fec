"""Shows and changes the user's settings, or a project's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from workbench.client.setup.rules import look_at_gates_again
from workbench.client.starting.spec import workspace_folder
from workbench.client.workbench import Workbench
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import parse_price
from workbench.store.settings import PROJECT_FILE, Settings, editing
from workbench.store.settings.files import SettingsFile, unchecked_values
from workbench.store.settings.keys import ADDED_UP, RECORDS, key_at, only_for_user, proper
from workbench.store.settings.layers import Effective
from workbench.store.settings.paths import KeyPath, Leaves, dotted, tables, under, undotted
from workbench.store.settings.powers import power
from workbench.store.settings.problems import explain, unknown
from workbench.store.settings.template import template
from workbench.store.settings.trust import Withheld, given, storable, trust_record, vet
from workbench.store.settings.wording import as_written

_RIVALS = {"model": "agent", "agent": "model"}


def read_key(text: str) -> KeyPath:
    """A flag's spelling will do."""
    try:
        path = undotted(text.strip())
    except (BadInput, StopIteration):
        raise BadInput(f"{text!r} is not a key, such as max_usd or auditor.model.") from None
    plain = tuple(name.lower().replace("-", "_") for name in path)
    if plain[0] == "prices" and len(path) > 1:  # a model's name may have points in it
        rate = plain[-1:] if len(path) > 2 and key_at((plain[0], "*", plain[-1])) else ()
        return proper((plain[0], ".".join(path[1 : len(path) - len(rate)]), *rate))
    if (key := key_at(plain)) and "*" in key.name:
        return proper((plain[0], path[1], *plain[2:]))
    return plain if key or len(path) == 1 else path


def read_values(path: KeyPath, words: Sequence[str]) -> Leaves:
    """From what was typed to what the file gets. Raises BadInput."""
    if any("\ud800" <= character <= "\udfff" for character in "".join((*path, *words))):
        raise BadInput("The value holds bytes that are not text.")
    if path[0] in ("hooks", *RECORDS):
        raise BadInput(f"`{path[0]}` cannot be set from here. Edit the file.")
    if path[0] == "prices" and len(path) == 2:
        price = parse_price(",".join(words))
        return {(*path, name): float(rate) for name, rate in price if name != "tiers" and rate is not None}
    if not key_at(path) and not (path[0] == "plugins" and len(path) > 2):
        raise BadInput(unknown(path))
    values = {path: as_written(path, words)}
    try:
        Settings.model_validate(tables(values))
    except ValidationError as error:
        if any(each["type"] != "missing" for each in error.errors()):  # the file may have the rest of a price
            raise BadInput(explain(error, lambda _: "")) from None
    return values


class SettingsBook:
    """With a `project`, changes go to that folder's file."""

    def __init__(self, workbench: Workbench, project: str | Path | None = None) -> None:
        self._workbench, self._home = workbench, workbench.home
        self.project = None if project is None else workspace_folder(project, self._home)
        self.file = self.project / PROJECT_FILE if self.project else self._home.settings

    def effective(self) -> Effective:
        return self._workbench.effective(self.project)

    def written(self) -> Leaves:
        """This file's own values, as they were typed."""
        return SettingsFile(self.file).written

    def key_to_remove(self, text: str) -> KeyPath:
        """A misspelt key that the file has is meant, and not the right one that it stands for."""
        right, spelt = read_key(text), undotted(text.strip())
        return spelt if proper(spelt) != right and under(unchecked_values(self.file), spelt) else right

    def init(self) -> None:
        self._workbench.link.refuse_agents()
        editing.create(self._home, self.file, template(project=bool(self.project)))

    def change(self, changes: Mapping[KeyPath, Any], seen: Leaves | None = None) -> None:
        """None removes a key. With `seen`, a key that somebody has changed since then is refused, not overwritten."""
        self._workbench.link.refuse_agents()
        for path, value in changes.items():
            if self.project and value is not None and only_for_user(path):
                raise BadInput(f"`{dotted(path)}` holds for all projects, so only your own file can have it.")
        if self.project:
            self._workbench.settings()  # it records the trust, so it must be sound before anything is written

        def plan(values: Leaves) -> Leaves:
            steps: Leaves = {}
            for path, value in changes.items():
                if seen is not None and values.get(path) not in (seen.get(path), value):
                    raise BadInput(f"`{dotted(path)}` was changed in {self.file} meanwhile, so nothing was saved.")
                if value is None and seen is None and not under(values, path) and not _is_known(path):
                    raise BadInput(unknown(path))
                if value is not None and (rival := _RIVALS.get(path[-1])) and key_at(path):
                    steps[(*path[:-1], rival)] = None
            return steps | dict(changes)

        editing.edit(self._home, self.file, plan)
        if self.project:
            self._trust_own_words(changes, seen or {})
        if any(path[0] == "rules" for path in changes):
            look_at_gates_again(self._workbench)

    def trust(self, shown: Sequence[Withheld] | None = None) -> Sequence[Withheld]:
        """Returns what counts from now on. With `shown`, a file that has come to ask for more is refused."""
        self._workbench.link.refuse_agents()
        user, file = self._workbench.settings(), SettingsFile(self.file)
        if not self.file.exists():
            raise BadInput(f"There is no {self.file}. `workbench init --project` writes one.")
        new = vet(file, user).untrusted
        if shown is not None and list(new) != list(shown):
            raise BadInput(f"{PROJECT_FILE} has changed meanwhile, and was not trusted. Read it again.")
        asked = {each.path for each in vet(file, user.model_copy(update={"projects": {}})).untrusted}
        values = {dotted(path): storable(v) for path, v in given(file.settings).items() if path in asked}
        values.pop("rules.allow", None)
        self._record(file.settings.rules.model_dump(mode="json"), values or None)
        return new

    def distrust(self) -> None:
        self._workbench.link.refuse_agents()
        self._record(None, None)

    def _record(self, rules: object, values: object) -> None:
        section = ("projects", str(self.project))
        changes: Leaves = {(*section, "trusted"): rules, (*section, "trusted_settings"): values}
        editing.edit(self._home, self._home.settings, lambda _: changes)
        look_at_gates_again(self._workbench)

    def _trust_own_words(self, changes: Mapping[KeyPath, Any], seen: Leaves) -> None:
        """What the person has just typed needs no second yes. What stood in a list already gets none by this."""
        try:
            user, now = self._workbench.settings(), given(SettingsFile(self.file).settings)
            stood = given(
                Settings.model_validate(tables({p: seen[p] for p in changes if p in seen and p[0] in ADDED_UP}))
            )
        except BadInput:  # the file has other mistakes still, and counts for nothing yet
            return

        def plan(values: Leaves) -> Leaves:
            steps: Leaves = {}
            for path in changes:
                record = trust_record(str(self.project), path)
                if path not in now:
                    gone = (each for each in under(values, record[:3]) if each[-1].startswith(f"{record[-1]}."))
                    steps |= dict.fromkeys((record, *gone))  # it may be a whole table
                elif path[0] in ADDED_UP:
                    had = values.get(record, [])
                    items = [item for item in now[path] if item in had or item not in stood.get(path, ())]
                    steps[record] = items if had or any(power(path, item, user) for item in items) else None
                else:
                    steps[record] = storable(now[path]) if power(path, now[path], user) else None
            return steps

        editing.edit(self._home, self._home.settings, plan)


def _is_known(path: KeyPath) -> bool:
    return (
        bool(key_at(path))
        or path[0] in ("plugins", "prices", "providers")
        or (len(path) == 1 and path[0] in Settings.model_fields)
    )
