"""What to tell someone whose window cannot open. It imports no Qt."""

import sys

INSTEAD = "Try `workbench demo --headless` or `--help`."
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


def not_imported(error: ImportError) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"The window needs {error.name}, which this installation lacks. Install it again, with Qt. {INSTEAD}"
    return f"Qt cannot start: {error}.{_libraries()}"


def no_platform() -> str:
    """Qt gives the same words for both causes."""
    return f"Qt cannot reach the display, or lacks a system library. {INSTEAD}{_libraries()}"


def _libraries() -> str:
    advice = f"\nTo install Qt's libraries on Debian or Ubuntu, type: sudo apt install {DEBIAN_PACKAGES}"
    return advice if sys.platform == "linux" else ""
