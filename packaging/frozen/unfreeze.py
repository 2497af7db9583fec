"""Undoes what PyInstaller did to the environment, so that no command, browser or recorded run inherits it."""

import os
import sys


def _unfreeze() -> None:
    wanted = {name: value for name, value in sys.environ_as_started.items() if not name.startswith("_PYI_")}
    if sys.platform == "linux":  # the loader has read it already, so this process still finds its libraries
        wanted.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in wanted:
            wanted["LD_LIBRARY_PATH"] = wanted.pop("LD_LIBRARY_PATH_ORIG")
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(sys._MEIPASS)  # which, unlike the next one, no child inherits
        ctypes.windll.kernel32.SetDllDirectoryW(None)


_unfreeze()
