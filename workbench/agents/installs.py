"""Finds a program that the person has installed, and reads its settings. Nothing here writes to their files."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.api.agent import Backend, Needs
from workbench.api.model import ModelError
from workbench.core.errors import BadInput
from workbench.core.messages import Json
from workbench.core.text import one_line
from workbench.store.input_files import MB, Missing, read_text
from workbench.system.shell import find_program

# How long a call of our tools may wait at a gate. Node's timers overflow at 24 days.
PATIENCE_SECONDS = 20 * 24 * 3600


def find(name: str, environment: Mapping[str, str], title: str, mend: str) -> tuple[str, tuple[Path, ...]]:
    """The program's full path, and the places that it needs in order to start."""
    folders = os.get_exec_path(environment)
    if name.startswith("~/"):
        name = str(home(environment) / name[2:])
    found = _which(name, folders)
    if not found:
        raise BadInput(f"{title} is not installed: there is no program `{one_line(name)}` on the PATH. {mend}")
    real = Path(found).resolve()
    places = [Path(found), *_installation(real)]
    if interpreter := _which(_interpreter(real), folders):
        places += _installation(Path(interpreter)) + _installation(Path(interpreter).resolve())
    return found, tuple(dict.fromkeys(places))


def as_installed(backend: Backend, environment: Mapping[str, str], workspace: str) -> Needs:
    """A PATH often starts with the project's .venv/bin, where an executor could put its own auditor, or its `node`."""
    folders = filter(os.path.isabs, environment.get("PATH", os.defpath).split(os.pathsep))
    path = os.pathsep.join(sorted(folders, key=lambda folder: Path(folder).resolve().is_relative_to(workspace)))
    needs = backend.needs({**environment, "PATH": path})
    with suppress(OSError), open(needs.program[0], "rb") as file:
        script = re.fullmatch(rb"#! *\S*/env +([\w.-]+)\s*", file.readline(400))
        if script and (interpreter := _which(script[1].decode(), path.split(os.pathsep))):
            return replace(needs, program=(interpreter, *needs.program))
    return needs


def _which(name: str, folders: list[str]) -> str | None:
    """A name or a full path. One that depends on the current folder is no installed program."""
    folder, name = os.path.split(name)
    return find_program(name, [folder] if folder else folders) if name else None


def _installation(program: Path) -> list[Path]:
    """Never a folder that merely holds the program, such as ~/.local, since credentials may lie there too."""
    if packages := [folder for folder in program.parents if folder.name == "node_modules"]:
        return packages[-1:]
    prefix = program.parent.parent
    if (prefix / "pyvenv.cfg").is_file() or (prefix / "conda-meta").is_dir():
        return [prefix]
    return [program, *prefix.glob("lib/python3*"), *prefix.glob("lib/libpython3*")]


def _interpreter(program: Path) -> str:
    with suppress(OSError), program.open("rb") as file:
        if file.read(2) == b"#!":
            words = os.fsdecode(file.readline(400)).split()
            return next((word for word in words if not word.endswith("/env") and not word.startswith("-")), "")
    return ""


def home(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("HOME") or Path.home())


def place(environment: Mapping[str, str], variable: str, usual: str | Path) -> Path:
    """Where a variable has moved a program's file or folder, or else `usual`, from the person's home."""
    moved = environment.get(variable, "")
    return home(environment) / (moved.removeprefix("~/") or usual)


def existing(*paths: Path) -> tuple[Path, ...]:
    return tuple(path for path in paths if path.exists())


def settings(path: Path, parse: Callable[[str], Any]) -> Json:
    """Empty if there is no such file."""
    try:
        found = parse(text) if (text := read_text(path, MB)).strip() else None
    except Missing:
        return {}
    except BadInput as problem:
        raise ModelError("rejected", f"The agent's settings cannot be used. {problem}") from None
    except Exception as error:  # each parser has errors of its own
        cause = one_line(str(error).partition("\n")[0], 200)  # further lines may quote a key
        raise ModelError(
            "rejected", f"The agent's settings in {path} cannot be read: {cause}. Mend that file."
        ) from None
    if not isinstance(found, dict | None):
        raise ModelError("rejected", f"The agent's settings in {path} are not a table of settings. Mend that file.")
    return found or {}


def only(table: Any, names: str) -> Json:
    """The named entries. A name with dots reaches into tables."""
    kept: Json = {}
    for name in names.split() if isinstance(table, dict) else ():
        head, _, rest = name.partition(".")
        if head in table and (not rest or only(table[head], rest)):
            kept = merged(kept, {head: only(table[head], rest) if rest else table[head]})
    return kept


def merged(base: Json, over: Json) -> Json:
    both = [name for name in over if isinstance(base.get(name), dict) and isinstance(over[name], dict)]
    return base | over | {name: merged(base[name], over[name]) for name in both}


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
