"""Starting a command when the person logs in: an XDG autostart entry, a LaunchAgent, or a value of the Run key."""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.system.itself import APP_ID


class _File:
    def __init__(self, path: Path) -> None:
        self._path, self.place = path, str(path)

    def exists(self) -> bool:
        return self._path.exists()

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    def _write(self, content: bytes) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes(content)


class Autostart(_File):
    def __init__(self, name: str, environ: Mapping[str, str]) -> None:
        folder = Path(environ.get("XDG_CONFIG_HOME") or _home(environ) / ".config")
        super().__init__(folder / "autostart" / f"{APP_ID}-{name}.desktop")

    def write(self, command: Sequence[str]) -> None:
        lines = ["[Desktop Entry]", "Type=Application", "Name=Horizon Workbench service"]
        lines += ["Comment=Wakes sleeping agents", f"Exec={' '.join(map(_quoted, command))}", "Terminal=false", ""]
        self._write("\n".join(lines).encode(errors="surrogateescape"))


class LaunchAgent(_File):
    def __init__(self, name: str, environ: Mapping[str, str]) -> None:
        self._label = f"{APP_ID}.service.{name}"
        super().__init__(_home(environ) / "Library" / "LaunchAgents" / f"{self._label}.plist")

    def write(self, command: Sequence[str]) -> None:
        import plistlib

        job = {"Label": self._label, "ProgramArguments": list(command), "RunAtLoad": True, "AbandonProcessGroup": True}
        self._write(plistlib.dumps(job))


if sys.platform == "win32":
    import winreg

    _RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
    _LONGEST = 260

    class Entry:
        def __init__(self, name: str, environ: Mapping[str, str]) -> None:
            self._name = f"{APP_ID}-{name}"
            self.place = rf"HKEY_CURRENT_USER\{_RUN}\{self._name}"

        def exists(self) -> bool:
            with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
                return bool(winreg.QueryValueEx(key, self._name)[0])
            return False

        def remove(self) -> None:
            with suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
                winreg.DeleteValue(key, self._name)

        def write(self, command: Sequence[str]) -> None:
            from subprocess import list2cmdline

            if len(line := list2cmdline(command)) > _LONGEST:
                raise OSError(0, f"Windows takes {_LONGEST} characters there, and the command has {len(line)}")
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
                winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, line)

elif sys.platform == "darwin":
    Entry = LaunchAgent
else:
    Entry = Autostart


def _home(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("HOME") or Path.home())


def _quoted(word: str) -> str:
    """A desktop entry escapes twice: for the command line, and for the value that holds it."""
    if re.fullmatch(r"[\w/.=-]+", word):
        return word
    inner = re.sub(r'(["`$\\])', r"\\\1", word)
    return '"' + inner.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
