"""The webhook's switch and token. `background.status` has its address. These functions block."""

import secrets
import socket

from workbench.client.processes import background
from workbench.client.workbench import Workbench
from workbench.core.errors import BadInput, WorkbenchError
from workbench.store.private_files import write_private
from workbench.store.settings import change_setting


def is_on(workbench: Workbench) -> bool:
    return workbench.settings().wake_webhook.enabled


def turn_on(workbench: Workbench, port: int | None = None) -> str:
    """Returns its address once it listens. The port is kept, so that the address outlasts a restart."""
    if port is not None and not 1 <= port <= 65535:
        raise BadInput("A port is a number from 1 to 65535.")
    before = workbench.settings().wake_webhook
    token(workbench)
    _save(workbench, True, port or before.port or _free_port())
    background.start(workbench)
    if not (status := background.status(workbench)).webhook:
        _save(workbench, before.enabled, before.port)
        background.status(workbench)
        problem = next((problem for problem in status.problems if "webhook" in problem), None)
        raise BadInput(f"{problem} Choose another." if problem else "Run `workbench service stop`, and try again.")
    return status.webhook


def turn_off(workbench: Workbench) -> None:
    workbench.link.refuse_agents()
    _save(workbench, False, workbench.settings().wake_webhook.port)
    background.status(workbench)  # the service has closed it by the time that it answers


def token(workbench: Workbench) -> str:
    """Made at its first use."""
    workbench.link.refuse_agents()
    path = workbench.home.webhook_token
    return (path.exists() and path.read_text(errors="replace").strip()) or rotate_token(workbench)


def rotate_token(workbench: Workbench) -> str:
    """The old one is refused from now on."""
    workbench.link.refuse_agents()
    workbench.home.create()
    path, new = workbench.home.webhook_token, secrets.token_urlsafe(32)
    try:
        write_private(path, f"{new}\n".encode())
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror}.") from error
    return new


def _save(workbench: Workbench, enabled: bool, port: int | None) -> None:
    change_setting(workbench.home, ("wake_webhook", "port"), port)
    change_setting(workbench.home, ("wake_webhook", "enabled"), enabled)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
