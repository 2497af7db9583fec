"""How this program starts its own processes, from a Python installation or as the stand-alone app."""

import os
import shlex
import sys
import zlib
from pathlib import Path

# The stand-alone app has two programs side by side: `workbench`, and a `python3` with the standard library alone.
STAND_ALONE = bool(getattr(sys, "frozen", False))
RUN_MODULE = "--run-module"
APP_ID = "horizon-workbench"  # the name of the desktop entry, by which a desktop finds the window's icon
_SUFFIX = ".exe" if sys.platform == "win32" else ""
_UTF8 = ("-X", "utf8") if sys.platform == "win32" else ()


def command(module: str, *words: str, isolated: bool = False) -> list[str]:
    """Runs one of our modules. `isolated`: also deaf to PYTHONPATH and the user's site folder."""
    if STAND_ALONE:
        return [str(_beside("workbench")), *(() if module == "workbench" else (RUN_MODULE, module)), *words]
    return [sys.executable, *_UTF8, "-I" if isolated else "-P", "-m", module, *words]


def without_console(words: list[str]) -> list[str]:
    """A `command` as Windows should start it at login, where it would otherwise open a terminal."""
    windowed = _beside("Horizon Workbench" if STAND_ALONE else "pythonw")
    return [str(windowed), *words[1:]] if sys.platform == "win32" and windowed.exists() else words


def bare_command(module: str, *words: str) -> list[str]:
    """Runs one of our modules that needs only the standard library, with the quickest start."""
    script = Path(__file__).parents[2].joinpath(*module.split(".")).with_suffix(".py")
    return [str(_beside("python3")) if STAND_ALONE else sys.executable, "-I", "-S", str(script), *words]


def python_folder() -> str:
    """Holds a `python3` that is sure to be there, for the demo and the bundled tasks."""
    python = _beside("python3")
    if python.exists() and (STAND_ALONE or sys.prefix != sys.base_prefix or python.samefile(sys.executable)):
        return str(python.parent)
    return str(_made_python3())  # Windows has none, and beside a python3.12 there may be an older one


def how_to_add(extra: str, packages: str) -> str:
    """What to tell someone who lacks an optional part."""
    return f"Install Workbench again with its extra `{extra}`, or `pip install {packages}` into {sys.prefix}."


def _beside(program: str) -> Path:
    return Path(sys.executable).with_name(program + _SUFFIX)


def _made_python3() -> Path:
    """Not in the home, which no command may read."""
    from platformdirs import user_cache_path

    folder = user_cache_path(APP_ID, appauthor=False) / f"python-{zlib.crc32(os.fsencode(sys.executable)):08x}"
    scripts = {"python3": f'#!/bin/sh\nexec {shlex.quote(Path(sys.executable).as_posix())} "$@"\n'}
    if sys.platform == "win32":
        scripts["python3.cmd"] = f'@"{sys.executable}" %*\r\n'
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in scripts.items():
        if not (folder / name).exists():
            draft = folder / f"{name}.{os.urandom(4).hex()}"  # another run may be starting it just now
            draft.write_bytes(os.fsencode(text))
            draft.chmod(0o700)
            draft.replace(folder / name)
    return folder
