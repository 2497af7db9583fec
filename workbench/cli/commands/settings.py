"""`init` and `settings`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.setup.settings import SettingsBook, read_key, read_values
from workbench.core.errors import BadInput
from workbench.core.text import printable, visible
from workbench.store.settings import PROJECT_FILE
from workbench.store.settings.keys import RECORDS, key_at
from workbench.store.settings.layers import Effective, Origin
from workbench.store.settings.paths import KeyPath, Leaves, dotted, under
from workbench.store.settings.problems import unknown
from workbench.store.settings.template import template
from workbench.store.settings.wording import in_words
from workbench.workspace.environment import is_secret

_HIDDEN = "(not shown)"


def init(arguments: Namespace) -> int:
    project = arguments.project if arguments.folder is None else arguments.folder
    if arguments.print:
        text = template(project=project is not None)
        print_json({"text": text}) if arguments.json else print(text, end="")
        return 0
    book = SettingsBook(Workbench(), project)
    book.init()
    other = "" if project else f" `workbench init --project` writes a project's {PROJECT_FILE}."
    print_json({"path": str(book.file)}) if arguments.json else say(f"Wrote {book.file}.{other}")
    return 0


def show(arguments: Namespace) -> int:
    workbench = Workbench()
    book = _in_sight(workbench, arguments)
    found = book.effective()
    values = _values(found)
    if arguments.json:
        files = {"user": str(workbench.home.settings), "project": str(book.file) if book.project else None}
        left_out = [
            {"key": dotted(each.path), "value": each.value, "would": each.would} for each in found.project.untrusted
        ]
        entries = {dotted(path): _entry(found, path, value) for path, value in values.items()}
        print_json({"settings": entries, "files": files, "untrusted": left_out, "notes": found.notes})
        return 0
    # Each role repeats the model's keys, which would bury the rest.
    _table(found, {path: value for path, value in values.items() if len(path) == 1 or value not in (None, [])})
    mine = workbench.home.settings
    say(f"\nYour file: {mine}{'' if mine.exists() else ' (`workbench init` writes it)'}")
    if book.project:
        say(f"The project's: {book.file}")
    _tell(found.notes)
    return 0


def get(arguments: Namespace) -> int:
    path, found = read_key(arguments.key), _in_sight(Workbench(), arguments).effective()
    values = under(_values(found), path) or ({path: None} if key_at(path) else {})
    if not values:
        raise BadInput(unknown(path))
    if arguments.json:
        entries = {dotted(each): _entry(found, each, value) for each, value in values.items()}
        print_json({"key": dotted(path), **entries.get(dotted(path), {"settings": entries})})
    elif path in values:
        say(in_words(path, values[path]))
    else:
        _table(found, values)
    return 0


def set_value(arguments: Namespace) -> int:
    return _change(arguments, read_values(read_key(arguments.key), arguments.values))


def unset(arguments: Namespace) -> int:
    return _change(arguments, {SettingsBook(Workbench(), arguments.project).key_to_remove(arguments.key): None})


def trust(arguments: Namespace) -> int:
    book = _of_project(arguments)
    new = book.trust()
    if arguments.json:
        print_json(
            {"path": str(book.file), "trusted": [{"key": dotted(each.path), "value": each.value} for each in new]}
        )
    else:
        lines = [f"  {each}  (it can {each.would})" for each in new]
        say("\n".join([f"{book.file} is trusted as it is now.{' These count from now on:' * bool(new)}", *lines]))
    _tell(book.effective().project.misplaced_notes())
    return 0


def distrust(arguments: Namespace) -> int:
    book = _of_project(arguments)
    book.distrust()
    print_json({"path": str(book.file), "trusted": []}) if arguments.json else say(f"{book.file} is not trusted.")
    return 0


def _change(arguments: Namespace, changes: Leaves) -> int:
    workbench = Workbench()
    book, path = SettingsBook(workbench, arguments.project), next(iter(changes))
    book.change(changes)
    answer: dict[str, Any] = {"path": str(book.file), "key": dotted(path)}
    said = f"Removed {dotted(path)} from" if changes[path] is None else f"Saved {dotted(read_key(arguments.key))} in"
    words = [f"{said} {book.file}."]
    try:
        found = _in_sight(workbench, arguments).effective()
    except BadInput as problem:
        _tell([str(problem)])
    else:
        value, origin = _values(found).get(path), found.origins(path)[0]
        answer |= _entry(found, path, value)
        if key_at(path) and origin.source != ("project" if book.project else "user"):
            words.append(f"In force here: {in_words(path, value) or 'none'}, from {_source([origin])}.")
        if path[-1] in ("model", "agent") and (server := found.values.get((*path[:-1], "base_url"))):
            words.append(f"Its server is still {server}, which `unset {dotted((*path[:-1], 'base_url'))}` removes.")
    print_json(answer) if arguments.json else say(" ".join(words))
    return 0


def _in_sight(workbench: Workbench, arguments: Namespace) -> SettingsBook:
    if arguments.project is None and os.path.lexists(PROJECT_FILE):
        try:
            return SettingsBook(workbench, ".")
        except BadInput as problem:
            _tell([f"The {PROJECT_FILE} here is not used. {problem}"])
    return SettingsBook(workbench, arguments.project)


def _of_project(arguments: Namespace) -> SettingsBook:
    return SettingsBook(Workbench(), arguments.folder or arguments.project or ".")


def _values(found: Effective) -> Leaves:
    """A plugin's options may hold a secret, such as a webhook's address."""
    return {
        path: _HIDDEN
        if path[0] == "plugins" and is_secret("_".join(path[1:]), str(value)) and path[-1] != "enabled"
        else value
        for path, value in found.values.items()
        if path[0] not in RECORDS
    }


def _entry(found: Effective, path: KeyPath, value: Any) -> dict[str, Any]:
    origins = found.origins(path)
    money = (key := key_at(path)) and key.kind == "money" and value is not None
    entry = {"value": float(value) if money else value, "source": origins[0].source, "where": origins[0].where or None}
    return entry | ({"also": [origin._asdict() for origin in origins[1:]]} if origins[1:] else {})


def _table(found: Effective, values: Leaves) -> None:
    rows = []
    for path, value in values.items():
        first, *rest = (visible(line) for line in (in_words(path, value) or "none").split("\n"))
        rows += [(visible(dotted(path)), first, _source(found.origins(path))), *(("", line, "") for line in rest)]
    widths = [min(36, max(len(row[column]) for row in rows)) for column in (0, 1)]
    say("\n".join(f"{key:<{widths[0]}}  {value:<{widths[1]}}  {source}".rstrip() for key, value, source in rows))


def _source(origins: list[Origin]) -> str:
    return " + ".join(
        f"{each.source} ({os.path.basename(each.where)})" if each.where else each.source for each in origins
    )


def _tell(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    for note in notes:
        print(f"workbench: {printable(note)}", file=sys.stderr)
