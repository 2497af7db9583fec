"""How Playwright MCP starts: pinned, on the person's Chromium, with every file of its own in a scratch folder."""

import json
import os
import shutil
import sys
from pathlib import Path

from workbench.api.plugin import McpServer, Options, Place, WorkbenchError

PACKAGE = "@playwright/mcp@0.0.86"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
if sys.platform == "win32":
    _SHORT_TMPDIR: dict[str, str] = {}
    _INSTALLED = (
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
        r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
    )
    _IS_ROOT = False
else:
    _SHORT_TMPDIR = {"TMPDIR": "/tmp"}  # both keep sockets there, whose paths hold about 100 bytes
    _INSTALLED = tuple(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in ("Google Chrome", "Chromium"))
    _IS_ROOT = os.geteuid() == 0
_START_SECONDS = 180  # the first start downloads the package


def server(place: Place, options: Options, folder: Path) -> McpServer:
    if not place.network:
        raise WorkbenchError("this run has the network off, and a browser runs outside the sandbox.")
    chosen = options.get("executable")
    chromium = _program(place, chosen) if chosen else _program(place, *_NAMES, *_INSTALLED)
    if not chromium:
        what = f"there is no program {chosen}" if chosen else "no Chromium is on the PATH"
        raise WorkbenchError(f"{what}. Install it, or set `executable` under [plugins.browser] in settings.toml.")
    command = options.get("command") or ["npx", "--yes", "--prefer-offline", PACKAGE]
    if not isinstance(command, list) or not (program := _program(place, command[0])):
        raise WorkbenchError("it needs Node.js 20 with npx, or a list of words as `command` under [plugins.browser].")
    folder.mkdir(parents=True, exist_ok=True)
    # Chromium keeps crash reports and caches in the home, whatever its profile is.
    kept = {name: value for name, value in place.environment.items() if not name.startswith("XDG_")}
    launch = {
        "executablePath": chromium,
        "headless": True,
        "chromiumSandbox": bool(options.get("sandbox", not _IS_ROOT)),  # it cannot start as root with it
        "args": _QUIET,
        "env": {**kept, **_SHORT_TMPDIR, "PATH": os.defpath, "HOME": str(folder)},
    }
    config = {
        "browser": {"browserName": "chromium", "isolated": True, "launchOptions": launch},
        "outputDir": str(folder / "out"),
        "outputMaxSize": 50 << 20,
        "codegen": "none",
        "webmcp": False,
    }
    (folder / "config.json").write_text(json.dumps(config))
    return McpServer(
        name="browser",
        command=program,
        args=(*command[1:], "--config", "config.json"),
        env={**_SHORT_TMPDIR, "XDG_CACHE_HOME": str(folder / "cache"), "npm_config_update_notifier": "false"},
        cwd=str(folder),
        start_seconds=_START_SECONDS,
        call_seconds=120,
    )


def _program(place: Place, *names: str) -> str | None:
    """Never one from the workspace, which an agent can write."""
    for name in names:
        for folder in filter(os.path.isabs, place.environment.get("PATH", os.defpath).split(os.pathsep)):
            found = shutil.which(os.path.expanduser(name), path=folder)
            found = found and os.path.abspath(found)  # Windows looks in the current folder too
            if found and not any(path.is_relative_to(place.workspace) for path in (Path(found), Path(found).resolve())):
                return found
    return None
