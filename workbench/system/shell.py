"""The bash that runs commands, and what it needs on each system. Windows has the one that comes with Git."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    HOW_TO_GET_BASH = "Install Git for Windows, which has it, such as with `winget install Git.Git`."
else:
    HOW_TO_GET_BASH = "Install it with the system's package manager."

CAN_SANDBOX = sys.platform == "linux"  # with bubblewrap, if that is installed

# Without these, programs on Windows find no sockets, compilers or places for their files.
_WINDOWS_NEEDS = """
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATH PATHEXT OS TEMP TMP USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS
"""
_HOMEBREW = ("/opt/homebrew/bin", "/usr/local/bin")


def find_program(name: str, folders: Iterable[str], untrusted: Sequence[str | Path] = ()) -> str | None:
    """Never one in an `untrusted` place. `shutil.which` would look in the current folder first on Windows."""
    for folder in filter(os.path.isabs, folders):
        for found in _as_programs(Path(folder, name)):
            if not (os.path.isfile(found) and os.access(found, os.X_OK)):
                continue
            if not any(path.is_relative_to(place) for place in untrusted for path in (found, found.resolve())):
                return str(found)
    return None


def find_bash() -> str | None:
    if sys.platform == "win32":
        folders = [str(git / inner) for git in _gits() for inner in ("bin", "usr/bin")]
    else:
        newer = _HOMEBREW if sys.platform == "darwin" else ()  # macOS has bash 3.2, and models write for later ones
        folders = [*newer, *os.defpath.split(os.pathsep), *os.get_exec_path()]
    return find_program("bash", folders)


def basic_environment() -> dict[str, str]:
    """What a command gets unless its run recorded something else."""
    if sys.platform == "win32":
        needed = {name: os.environ[name] for name in _WINDOWS_NEEDS.split() if name in os.environ}
        return needed | {"PYTHONIOENCODING": "utf-8"}  # else a pipe gets the code page
    first = _HOMEBREW if sys.platform == "darwin" else ("/usr/local/bin",)
    return {"PATH": os.pathsep.join([*first, os.defpath])}


def temporary_folder(folder: Path) -> dict[str, str]:
    """The variables that name it."""
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP") if sys.platform == "win32" else ("TMPDIR",), str(folder))


def home_folder(folder: Path) -> dict[str, str]:
    """The variables that name it."""
    return dict.fromkeys(("HOME", "USERPROFILE") if sys.platform == "win32" else ("HOME",), str(folder))


def as_under_bash(argv: Sequence[str]) -> Sequence[str]:
    """For a command line that may start with /bin/sh, or with a script."""
    bash = find_bash() if sys.platform == "win32" else None
    return [bash, "-c", 'exec "$@"', "bash", *argv] if bash else argv


def _as_programs(path: Path) -> list[Path]:
    if sys.platform != "win32":
        return [path]
    endings = os.environ.get("PATHEXT", ".exe;.cmd").lower().split(";")
    return [path] if path.suffix.lower() in filter(None, endings) else [Path(f"{path}{end}") for end in endings if end]


def _gits() -> Iterator[Path]:
    """Where Git may be installed. The bash.exe in System32 is not looked for: it leads into WSL, another machine."""
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(hive, r"SOFTWARE\GitForWindows") as key:
                yield Path(winreg.QueryValueEx(key, "InstallPath")[0])
    if git := find_program("git", os.get_exec_path()):
        yield from Path(git).parents[1:3]  # it is in cmd, bin or mingw64/bin
    for folder in map(Path, os.get_exec_path()):
        if os.path.isfile(folder / "msys-2.0.dll"):
            yield folder.parent.parent
