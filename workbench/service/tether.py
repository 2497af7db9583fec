"""A supervised worker's tie to the service."""

import asyncio
import os
import sys
from collections.abc import Mapping
from contextlib import suppress

from workbench.core.errors import WorkbenchError
from workbench.store import doorbell
from workbench.store.home import Home
from workbench.store.launch import ensure_service
from workbench.store.locks import owner
from workbench.system import pipes

_CHECK_SECONDS = 0.5


def piped_keys() -> dict[str, str]:
    """The latest that the service wrote to standard input."""
    written = b""
    while chunk := pipes.read_now(sys.stdin.fileno()):
        written += chunk
    lines = written.splitlines()
    return doorbell.keys_in(doorbell.decode(lines[-1])) if lines else {}


async def mind_the_service(home: Home, run: str, keys: Mapping[str, str]) -> None:
    """The service restarts workers, so workers restart the service, and hand it the keys that it lost."""
    known: int | None = None
    while True:
        with suppress(WorkbenchError, OSError):
            if owner(home.service_lock) is None:
                await asyncio.to_thread(ensure_service, home, os.environ, run, keys, asked=False)
            pid, hello = owner(home.service_lock), {"run": run, "keys": dict(keys), "worker": True}
            if pid != known and await asyncio.to_thread(doorbell.ring, home.service_socket, hello):
                known = pid
        await asyncio.sleep(_CHECK_SECONDS)


async def is_crowded(home: Home, run: str) -> bool:
    """Whether another run waits for a worker's place."""
    return bool((await asyncio.to_thread(doorbell.ask, home.service_socket, {"run": run})).get("crowded"))
