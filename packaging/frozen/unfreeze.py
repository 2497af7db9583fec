"""Undoes what PyInstaller did to the environment, so that no command, browser or recorded run inherits it."""

import os
import sys


def _unfreeze() -> None:
    started: dict[str, str] = sys.environ_as_started  # type: ignore[attr-defined]
    wanted = {name: value for name, value in started.items() if not name.startswith("_PYI_")}
    if sys.platform == "linux":  # the loader has read it already, so this process still finds its libraries
        wanted.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in wanted:
            wanted["LD_LIBRARY_PATH"] = wanted.pop("LD_LIBRARY_PATH_ORIG")
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
    if sys.platform == "win32":
        import ctypes

        # A child inherits the folder that PyInstaller set, but not one that is added.
        os.add_dll_directory(sys._MEIPASS)  # type: ignore[attr-defined]
        ctypes.windll.kernel32.SetDllDirectoryW(None)


_unfreeze()
