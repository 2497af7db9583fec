"""The background service: start it, see what it waits for, and have it start at login. These functions block."""

import hashlib
import sys
from dataclasses import dataclass

from workbench.client.workbench import Workbench
from workbench.core.errors import WorkbenchError
from workbench.store import doorbell
from workbench.store.launch import ANY_RUN, ensure_service
from workbench.store.locks import owner
from workbench.store.service_settings import ServiceSettings
from workbench.system import itself, login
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
    try:
        if on:
            entry.write(_login_command(str(workbench.home.root)))
        else:
            entry.remove()
    except OSError as error:
        raise WorkbenchError(f"Cannot change {entry.place}: {error.strerror}.") from error


def login_entry(workbench: Workbench) -> login.Entry:
    """Each home has its own."""
    return login.Entry(hashlib.sha256(bytes(workbench.home.root)).hexdigest()[:8], workbench.link.environ)


def _login_command(home: str) -> list[str]:
    if sys.platform == "win32":
        return itself.without_console(itself.command("workbench.client.processes.at_login", home))
    return ["env", f"WORKBENCH_HOME={home}", *itself.command("workbench", "service", "start", "--stay")]
