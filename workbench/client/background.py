"""The background service: start it, see what it waits for, and have it start at login. These functions block."""

import hashlib
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from workbench.client.workbench import Workbench
from workbench.core.errors import WorkbenchError
from workbench.store import doorbell
from workbench.store.launch import ANY_RUN, ensure_service
from workbench.store.locks import owner
from workbench.store.service_settings import ServiceSettings
from workbench.system import itself
from workbench.workspace.environment import without_secrets


@dataclass(frozen=True)
class ServiceStatus:
    pid: int | None  # None: it is not running, and nobody wakes
    sleepers: int  # the runs that have an alarm
    next_alarm: float | None
    watching: int  # the runs whose files it watches
    pending_events: int
    webhook: str | None  # its address, while it listens; a run's id goes at the end
    at_login: bool
    problems: tuple[str, ...]


def status(workbench: Workbench) -> ServiceStatus:
    """Starts nothing."""
    home, control = workbench.home, workbench.link.control
    said = doorbell.ask(home.service_socket, {"status": True})
    watches, problems = said.get("watches"), said.get("problems")
    return ServiceStatus(
        owner(home.service_lock),
        *control.sleepers(),
        watching=watches if isinstance(watches, int) else 0,
        pending_events=control.pending_events(),
        webhook=f"http://127.0.0.1:{said['port']}/wake/" if said.get("port") else None,
        at_login=starts_at_login(workbench),
        problems=tuple(map(str, problems)) if isinstance(problems, list) else (),
    )


def start(workbench: Workbench) -> None:
    """The keys in this environment serve the sleepers that have none."""
    link = workbench.link
    link.refuse_agents()
    link.home.create()
    workbench.runs()  # which puts back any sleeper that the index has lost
    ensure_service(link.home, without_secrets(link.environ), ANY_RUN, link.keys)


def start_if_needed(workbench: Workbench) -> bool:
    """For the window, as it opens. Returns whether anything sleeps or waits for an event."""
    control = workbench.link.control
    workbench.runs()
    needed = control.sleepers()[0] or control.has_triggers() or control.pending_events()
    if needed := bool(needed) or ServiceSettings(workbench.home).webhook_port is not None:
        start(workbench)
    return bool(needed)


def starts_at_login(workbench: Workbench) -> bool:
    return login_entry(workbench).exists()


def set_start_at_login(workbench: Workbench, on: bool) -> None:
    workbench.link.refuse_agents()
    entry = login_entry(workbench)
    if on and sys.platform in ("darwin", "win32"):
        raise WorkbenchError("Here, add `workbench service start` to the system's login items yourself.")
    words = ["env", f"WORKBENCH_HOME={workbench.home.root}", *itself.command("workbench", "service")]
    lines = ["[Desktop Entry]", "Type=Application", "Name=Horizon Workbench service", "Comment=Wakes sleeping agents"]
    lines += [f"Exec={' '.join(map(_quoted, [*words, 'start', '--stay']))}", "Terminal=false", ""]
    try:
        if on:
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_text("\n".join(lines), encoding="utf-8", errors="surrogateescape")
        else:
            entry.unlink(missing_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot change {entry}: {error.strerror}.") from error


def login_entry(workbench: Workbench) -> Path:
    """An XDG autostart entry. Each home has its own."""
    environ = workbench.link.environ
    folder = Path(environ.get("XDG_CONFIG_HOME") or Path(environ.get("HOME") or Path.home(), ".config"))
    name = hashlib.sha256(bytes(workbench.home.root)).hexdigest()[:8]
    return folder / "autostart" / f"horizon-workbench-{name}.desktop"


def _quoted(word: str) -> str:
    """A desktop entry escapes twice: for the command line, and for the value that holds it."""
    if re.fullmatch(r"[\w/.=-]+", word):
        return word
    inner = re.sub(r'(["`$\\])', r"\\\1", word)
    return '"' + inner.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
