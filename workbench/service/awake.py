"""Keeps the machine from idle sleep while a run works."""

import logging
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.workspace.environment import without_secrets

_WHY = ("--what=idle", "--mode=block", "--who=Horizon Workbench", "--why=A run is working")

log = logging.getLogger(__name__)


@contextmanager
def kept_awake() -> Iterator[None]:
    """Nothing waits for the desktop to answer. Whatever is held ends with this process, too."""
    done = threading.Event()
    if os.environ.get("WORKBENCH_KEEP_AWAKE") != "0":
        threading.Thread(target=_hold, args=(done,), name="awake", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _hold(done: threading.Event) -> None:
    for way in (_ask_the_desktop, _ask_systemd):
        try:
            way(done)
        except Exception as error:  # a run matters more than its inhibitor
            log.warning("Cannot keep the machine awake: %r", error)
        if done.is_set():
            return


def _ask_the_desktop(done: threading.Event) -> None:
    from wakepy import keep

    with keep.running(on_fail="pass") as mode:
        if mode.active:
            done.wait()


def _ask_systemd(done: threading.Event) -> None:
    program = shutil.which("systemd-inhibit")
    if not program or not (os.path.isdir("/run/systemd/system") or "DBUS_SYSTEM_BUS_ADDRESS" in os.environ):
        return
    # `cat` ends when its input closes, which even a kill of this process brings about.
    quiet, environ = subprocess.DEVNULL, without_secrets(os.environ)
    with subprocess.Popen(
        [program, *_WHY, "cat"], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=environ, start_new_session=True
    ):
        done.wait()
