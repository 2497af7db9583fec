"""The kinds of value in settings, as people type them into a file, a variable or a field."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from workbench.core.commands import message
from workbench.core.config import Review
from workbench.core.errors import BadInput
from workbench.core.inputs import model_names, typed
from workbench.core.policy.protect import check_glob
from workbench.store.input_files import typed_path
from workbench.store.time_zones import checked_zone
from workbench.store.typed_rules import read_pattern

_NOTHING = ("none", "off", "no", "never", "unlimited")


def is_nothing(value: object) -> bool:
    """TOML has no null, and a cap from below must be possible to lift."""
    return value is False or (isinstance(value, str) and value.strip().lower() in _NOTHING)


def _read_by(read: Callable[[str], str]) -> AfterValidator:
    def checked(text: str) -> str:
        try:
            return read(text)
        except BadInput as problem:
            raise ValueError(str(problem)) from problem

    return AfterValidator(checked)


def _kept_if(check: Callable[[str], object]) -> AfterValidator:
    def kept(text: str) -> str:
        check(text)
        return text

    return _read_by(kept)


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(items) if isinstance(items := _items(value), list) else [value]


def _items(value: object) -> object:
    """Text is one item, unless it is a list in JSON, as a variable holds one."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(value), list):
            return listed
    return [value] if value.strip() else []


def _reviews(value: object) -> object:
    items = _items(value)
    if isinstance(value, str) and items == [value]:
        items = re.findall(r"[^\s,]+", value)
    return [item for item in items if not is_nothing(item)] if isinstance(items, list) else items


def _count(value: object) -> object:
    """TOML reads 200.000 as two hundred."""
    if isinstance(value, float) and value.is_integer() and 0 < value < 1000:
        raise ValueError("write a whole number with no point, which may mark thousands or decimals")
    return value


def _price(value: Any) -> object:
    if isinstance(value, dict) and set(value) <= {"input", "output", "cached"}:
        value = [value.get("input"), value.get("output"), value.get("cached", value.get("input"))]
    return ",".join(map(str, value)) if isinstance(value, list) else value


def _agent(text: str) -> str:
    if not text.strip():
        raise BadInput("Name an agent. `workbench agents` lists them.")
    return text.strip()


def _folder(text: str) -> str:
    if not os.path.isabs(typed_path(text)):
        raise BadInput(f"Give {text!r} as a full path, or from ~.")
    return text.strip()


def folder_name(given: str) -> str:
    name = given.removesuffix("/")  # as Tab completes it
    if not name or "/" in name or name in (".", "..", ".git"):
        raise BadInput(f"{given!r} cannot be a rebuildable folder. Give a plain name, such as node_modules.")
    return name


def from_home(glob: str) -> str:
    """With a leading ~/ written out."""
    sign, rest = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    return sign + os.path.expanduser(rest) if rest.startswith("~/") else glob


def _glob(text: str) -> None:
    if not text.strip().removeprefix("!").startswith(("/", "~/")):  # a full path can only be judged against a workspace
        check_glob(text, "such as tests/")


OR_NONE = BeforeValidator(lambda value: None if is_nothing(value) else value)
OR_EMPTY = BeforeValidator(lambda value: "" if is_nothing(value) else value)
OR_BLANK = BeforeValidator(lambda value: None if value == "" else value)
LIST = BeforeValidator(_items)

Switch = Annotated[bool, typed.ANY_CASE]
Count = Annotated[typed.Count, BeforeValidator(_count)]
Several = Annotated[Count, Field(gt=0)]
Money = Annotated[typed.Usd, Field(gt=0)]
Time = Annotated[typed.Seconds, Field(gt=0)]
Gigabytes = Annotated[
    float,
    Field(gt=0, le=10**6),
    BeforeValidator(lambda value: re.sub(r"(?i)\s*gb?\s*$", "", value) if isinstance(value, str) else value),
]
ModelName = Annotated[str, _read_by(lambda text: ":".join(model_names.split_name(text)))]
AgentName = Annotated[str, _read_by(_agent)]
Address = Annotated[str, _read_by(model_names.checked_url)]
PriceText = Annotated[str, _kept_if(model_names.parse_price), BeforeValidator(_price)]
Zone = Annotated[str, _read_by(checked_zone)]
Patterns = tuple[Annotated[str, _kept_if(read_pattern)], ...]
Checks = Annotated[tuple[Annotated[str, _read_by(lambda text: message(text, "check"))], ...], LIST]
Constraints = Annotated[tuple[Annotated[str, _read_by(lambda text: message(text, "constraint"))], ...], LIST]
Globs = Annotated[tuple[Annotated[str, _kept_if(_glob)], ...], LIST]
Folders = Annotated[tuple[Annotated[str, _read_by(_folder)], ...], LIST]
FolderNames = Annotated[tuple[Annotated[str, _read_by(folder_name)], ...], LIST]
Reviews = Annotated[tuple[Annotated[Review, typed.ANY_CASE], ...], BeforeValidator(_reviews)]
