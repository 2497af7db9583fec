"""Lends an agent a copy of the person's login, and carries renewed tokens back.

Renewing a token often voids the old one, so a copy alone would log the person out. Only tokens and their dates go
back, and only over ones that are there: whatever else the agent writes stays in its scratch folder.
"""

import json
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.store.private_files import write_private
from workbench.system import fs
from workbench.workspace.environment import is_secret, settings_in

_RENEWED = re.compile(r"(?i)(token|^access|^refresh)$|^expir|expires_?(at|in)?(_?ms)?$|^last_?refresh$")
_SECRET = re.compile(r"(?i)token|key|secret|^access$|^refresh$")
_SHORTEST_SECRET = 20
_LARGEST = 1 << 20
_SETTINGS_FILES = (".env", ".json", ".toml", ".yaml")
_KEY = re.compile(rf"(?![A-Z_]+$|[/~$])\S{{{_SHORTEST_SECRET},}}")  # not a variable's name, and not a path


class Logins:
    def __init__(self, private: Path, files: Mapping[str, Path]) -> None:
        self._files = {private / name: Path(os.path.realpath(theirs)) for name, theirs in files.items()}
        self._agreed: dict[Path, bytes] = {}  # what the person's file held when both were last the same
        self.secrets: set[str] = set()

    def sync(self) -> None:
        """The first call makes the copies. If both have changed, the person's wins."""
        for copy, theirs in self._files.items():
            with suppress(OSError):
                self._sync(copy, theirs)

    def _sync(self, copy: Path, theirs: Path) -> None:
        held = _read(theirs)
        self.secrets.update(_secrets(_parsed(held)))
        if held != self._agreed.get(copy):
            if copy not in self._agreed:
                copy.parent.mkdir(parents=True, exist_ok=True)
            if copy not in self._agreed or copy.exists():
                _write(copy, held)
            self._agreed[copy] = held
            return
        old = _parsed(held)
        if (renewed := _renewed(old, _parsed(_read(copy)))) != old:
            content = json.dumps(renewed, indent=2).encode()
            _write(theirs, content)
            self._agreed[copy] = content
            self.secrets.update(_secrets(renewed))


def lent_keys(private: Path, variables: Mapping[str, str]) -> set[str]:
    """Those that a backend has put into the agent's variables and settings. Blocks."""
    pairs = list(variables.items())
    for folder, _, names in os.walk(private):
        for name in names:
            if name.endswith(_SETTINGS_FILES):
                with suppress(OSError):
                    pairs += settings_in(_read(Path(folder, name)).decode(errors="replace"))
    return {value for name, value in pairs if _KEY.fullmatch(value) and is_secret(name, value)}


def _renewed(old: Any, new: Any, name: str = "") -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _renewed(value, new.get(key), key) for key, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [_renewed(*pair) for pair in zip(old, new, strict=True)]
    alike = any(isinstance(old, kind) and isinstance(new, kind) for kind in (str, int | float))
    return new if new and alike and _RENEWED.search(name) else old


def _secrets(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _secrets(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, name)
    elif isinstance(value, str) and len(value) >= _SHORTEST_SECRET and _SECRET.search(name):
        yield value


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _read(path: Path) -> bytes:
    _refuse_links(path)
    with open(fs.open_to_read(path), "rb") as file:
        facts = os.fstat(file.fileno())
        if not stat.S_ISREG(facts.st_mode) or facts.st_size > _LARGEST:
            raise OSError(f"{path} is no login")
        return file.read()


def _write(path: Path, content: bytes) -> None:
    _refuse_links(path)
    write_private(path, content)


def _refuse_links(path: Path) -> None:
    """The agent can write to its folder, and we read there with the person's rights."""
    if os.path.realpath(path) != str(path):
        raise OSError(f"{path} leads elsewhere")
