"""Reads the user's file and a project's."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_toml
from workbench.store.home import Home
from workbench.store.input_files import Missing, read_text
from workbench.store.service_settings import LARGEST_FILE
from workbench.store.settings.lines import Lines, Place
from workbench.store.settings.models import Settings
from workbench.store.settings.paths import Leaves, leaves

PROJECT_FILE = ".workbench.toml"
_BARE = re.compile(r"\s*([\w.-]+)\s*[=:]\s*([^\s\"'\[{#][^\"'#]*?)\s*(?:#.*)?")


class SettingsFile:
    """Raises BadInput, with the line, for one that cannot be used. One that is not there is empty."""

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self._text = _text(path) if text is None else text
        self._lines: Lines | None = None
        self._tables = parse(self._text, path)
        try:
            self.settings = Settings.model_validate(self._tables)
        except ValidationError as error:
            from workbench.store.settings.problems import explain

            raise Invalid(explain(error, self.where), error) from None

    @property
    def written(self) -> Leaves:
        """Its values as they were typed."""
        return leaves(self._tables)

    def where(self, place: Place) -> str:
        self._lines = self._lines or Lines(self._text)
        line = self._lines.of(place)
        return f"{self.path}, line {line}" if line else str(self.path)


class Invalid(BadInput):
    def __init__(self, message: str, error: ValidationError) -> None:
        super().__init__(message)
        self.error = error


def load_settings(home: Home) -> Settings:
    """The user's file alone, which is all that a background process goes by."""
    return SettingsFile(home.settings).settings


def settings_or_defaults(home: Home) -> Settings:
    """For a background process, which has nobody to tell that the file is broken."""
    try:
        return load_settings(home)
    except BadInput:
        return Settings()


def unchecked_values(path: Path) -> Leaves:
    """Of a file that may have mistakes."""
    return leaves(parse(_text(path), path))


def parse(text: str, path: Path) -> dict[str, object]:
    try:
        return parse_toml(text, str(path))
    except BadInput as problem:
        found = re.match(r", line (\d+)", str(problem).removeprefix(str(path)))
        advised = "quotation marks" in str(problem)
        line = text.split("\n")[int(found[1]) - 1] if found and not advised else ""
        raise BadInput(f"{problem} {_advice(line[:200])}".strip()) from None


def _advice(line: str) -> str:
    from workbench.store.settings.keys import key_at

    if not (found := _BARE.fullmatch(line)) or not (key := key_at(tuple(found[1].split(".")))):
        return ""  # the line is not repeated, since a plugin's option may be a secret
    if found[2].lower() in ("true", "false") or found[2].isdigit():
        right = f"{key.name} = {found[2].lower().lstrip('0') or 0}"
        return "" if right.replace(" ", "") in line.replace(" ", "") else f"Write {right}"
    return f"Text and amounts need quotation marks, as in {key.name} = {key.example}"


def _text(path: Path) -> str:
    with suppress(Missing):
        return read_text(path, LARGEST_FILE)
    return ""
