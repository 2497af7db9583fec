"""Starts the background processes of a home."""

import os
import subprocess
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.store import doorbell
from workbench.store.home import Home
from workbench.store.locks import owner
from workbench.system import children, itself

ANY_RUN = "*"  # keys that are handed over under this name serve the runs that have none of their own
_START_SECONDS = 60


def spawn(home: Home, words: list[str], environ: Mapping[str, str], log: Path) -> subprocess.Popen[bytes]:
    """Closing the terminal or the window does not stop it."""
    humble = words[0] == "work"
    try:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        os.lseek(output, 0, os.SEEK_END)  # on Windows a child inherits the position, but not the appending
    except OSError:
        output = os.open(os.devnull, os.O_WRONLY)
    try:
        process = subprocess.Popen(
            itself.command("workbench.service", *words),
            env={**environ, "WORKBENCH_HOME": str(home.root)},
            cwd=home.root,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            **children.detached(humble=humble),
        )
    finally:
        os.close(output)
    if humble:
        children.give_way(process.pid)
    return process


def ensure_service(
    home: Home, environ: Mapping[str, str], run: str, keys: Mapping[str, str], *, asked: bool = True
) -> None:
    """Returns once a service is up and has the run's keys. `environ` holds no secret.

    Only what a person has `asked` for undoes `service stop`.
    """
    if asked:
        home.service_stopped.unlink(missing_ok=True)
    deadline = time.monotonic() + _START_SECONDS
    started: subprocess.Popen[bytes] | None = None
    silent_since: float | None = None
    while not doorbell.ring(home.service_socket, {"run": run, "keys": dict(keys)}):
        now = time.monotonic()
        if not asked and home.service_stopped.exists():
            break
        if owner(home.service_lock):
            silent_since = silent_since or now
            if now - silent_since > 5:
                break  # it has no socket, so it polls, and its workers use the keyring
        elif started is None or (started.poll() in (0, *children.ENDED_FROM_OUTSIDE) and now < deadline):
            if asked:
                home.service_stopped.unlink(missing_ok=True)
            silent_since, started = None, spawn(home, ["supervise"], environ, home.service_log)
            assert started.stdin
            started.stdin.close()
        elif started.returncode is not None or now > deadline:
            raise WorkbenchError(f"The background service did not start. See {home.service_log}.")
        time.sleep(0.01)
    if started:
        threading.Thread(target=started.wait, daemon=True).start()  # or it would linger as a zombie
