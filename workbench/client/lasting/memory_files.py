"""The memory as a file. It writes JSON, and reads that, JSON Lines, a SKILL.md, or notes in Markdown or plain text."""

import json
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from pydantic import ValidationError

from workbench.core.calling.schema import why
from workbench.core.errors import BadInput
from workbench.core.inputs.documents import NotJson, parse_json
from workbench.core.text import one_line, printable
from workbench.memory.items import USER, Item, checked, skill_name
from workbench.store.input_files import MB, read_text, typed_path
from workbench.tools.skills import parse_skill, skill_file

FORMAT, VERSION = "horizon-workbench-memory", 1
_LARGEST_FILE, _MOST_ITEMS, _MOST_LINES = 20 * MB, 5000, 200_000
_LOCAL = ("id", "replaces", "conflicts")  # numbers that mean something in one home only
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_FRONT = re.compile(r"\A---[ \t]*\n.*?\n---[ \t]*\n", re.DOTALL)
_LAST_YEAR = 32_503_680_000  # 3000


def write_items(path: Path, items: Sequence[Item]) -> None:
    listed = [item.model_dump(mode="json", exclude=set(_LOCAL)) for item in sorted(items, key=lambda item: item.id)]
    text = json.dumps({"format": FORMAT, "version": VERSION, "items": listed}, indent=1, ensure_ascii=False)
    try:
        path.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error


def read_items(path: Path, scope: str | None) -> list[Item]:
    """`scope` takes the place of the file's own. Raises BadInput if any part is broken."""
    path = skill_file(path) or path
    entries = _entries(path)
    try:
        if not entries or len(entries) > _MOST_ITEMS:
            raise BadInput(f"it holds {len(entries):,} items, and must hold 1 to {_MOST_ITEMS:,}.")
        return [_item(entry, place, scope) for place, entry in enumerate(entries, 1)]
    except BadInput as problem:
        raise BadInput(f"Nothing was imported from {path}: {problem}") from problem


def _entries(path: Path) -> list[Any]:
    saved = read_text(path, _LARGEST_FILE, pipe=True)
    text = saved.strip()
    front = _FRONT.match(text + "\n")
    if path.name.upper() == "SKILL.MD" or (front and re.search("(?mi)^name:", front[0])):
        skill = parse_skill(saved, path, "user", path.resolve().parent.name)
        return [{"kind": "skill", "name": skill_name(skill.name), "text": skill.description, "body": skill.body}]
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'\{|\[\s*["{]', text):
        return _json(saved, str(path)) if text else []
    if text.count("\n") > _MOST_LINES:
        raise BadInput(f"{path} has more than the limit of {_MOST_LINES:,} lines.")
    return _notes(text[front.end() :] if front else text)


def _json(text: str, where: str) -> list[Any]:
    try:
        whole = parse_json(text, where, unique=True)
    except NotJson as error:
        if error.fault.msg != "Extra data" or "\n" in text[: error.fault.pos].strip():
            raise
        lines = [each for each in enumerate(text.split("\n"), 1) if each[1].strip()]
        if len(lines) > _MOST_ITEMS:
            raise BadInput(f"{where} holds {len(lines):,} items, and must hold 1 to {_MOST_ITEMS:,}.") from None
        whole = [parse_json(line, where, line=number, unique=True) for number, line in lines]
    if isinstance(whole, dict) and "items" in whole:
        if whole.get("format", FORMAT) != FORMAT or whole.get("version", VERSION) not in (VERSION, str(VERSION)):
            raise BadInput(f"Nothing was imported from {where}: another program or a newer Horizon Workbench wrote it.")
        if not isinstance(whole := whole["items"], list):
            raise BadInput(f'Nothing was imported from {where}: its "items" is not a list.')
    return whole if isinstance(whole, list) else [whole]


def _notes(text: str) -> list[str]:
    """A lesson for each bullet or paragraph, or for each line of a file that has neither."""
    lines = [line.rstrip() for line in printable(text).split("\n")]
    by_line = all(line.strip() and not _BULLET.match(line) for line in lines)
    notes, fenced = [list[str]()], False
    for line in lines:
        fence = line.lstrip().startswith("```")
        if fence or fenced:  # code stays with what introduces it
            if len(notes) > 1 and not notes[-1]:
                notes.pop()
            notes[-1].append(f"\n{line}")
            fenced ^= fence
        elif not line or re.match(r"#+ |[-=*_]{3,}$", line):
            notes += [[]] if notes[-1] else []
        elif (bullet := _BULLET.match(line)) or by_line:
            notes.append([line[bullet.end() if bullet else 0 :]])
        else:
            notes[-1].append(f" {line.strip()}")
    return [note for parts in notes if (note := "".join(parts).strip())]


def _item(entry: Any, place: int, scope: str | None) -> Item:
    entry = {"text": entry} if isinstance(entry, str) else entry
    try:
        if not isinstance(entry, dict):
            raise BadInput("It is neither text nor an object.")
        if unknown := entry.keys() - Item.model_fields.keys():
            raise BadInput(f"There is no field {one_line(min(unknown), 40)!r}.")
        if not scope and "scope" not in entry:
            raise BadInput("It has no scope. Choose a workspace, or all of them.")
        fields = {"status": "approved"} | {name: value for name, value in entry.items() if name not in _LOCAL}
        for name in ("kind", "status", "scope"):
            if isinstance(word := fields.get(name), str) and (name != "scope" or word.strip().lower() == USER):
                fields[name] = word.strip().lower()
        if isinstance(folder := fields.get("scope"), str) and folder.startswith("~"):
            fields["scope"] = str(typed_path(folder).resolve())
        item = Item.model_validate(fields | ({"scope": scope} if scope else {}))
        if item.scope != USER and not any(kind(item.scope).is_absolute() for kind in (PurePosixPath, PureWindowsPath)):
            raise BadInput(f'Its scope is neither "{USER}" nor a full path.')
        if not 0 <= item.created_at < _LAST_YEAR or not all(
            s.run.isalnum() and 0 < s.seq < 2**31 for s in item.sources
        ):
            raise BadInput("Its date or its source is impossible.")
        return checked(item)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"item {place}, {'.'.join(map(str, first['loc']))}: {why(first)}.") from error
    except BadInput as problem:
        raise BadInput(f"item {place}. {problem}") from problem
