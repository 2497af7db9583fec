"""A worker: the one process that serves a run, for as long as the run is awake."""

import asyncio
import os
import signal
import time
from contextlib import AsyncExitStack, suppress

from workbench.core.commands import Command
from workbench.core.errors import WorkbenchError
from workbench.engine.engine import Engine
from workbench.service.adapters import CommandInbox, RunJournal, WorkerHost
from workbench.service.switchboard import Switchboard
from workbench.store import doorbell
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.launch import ensure_service
from workbench.store.locks import own, owner
from workbench.store.objects import ObjectStore
from workbench.tools.workplace import LocalWorkplace

# A person often answers at once, and a new worker takes seconds to load its model's SDK.
LINGER_SECONDS = 20.0
LINGER_WITH_PROCESSES = 3600.0  # its background processes end with it
_SERVICE_CHECK_SECONDS = 2.0


async def work(home: Home, run: str, keys: dict[str, str], *, supervised: bool, first: Command | None = None) -> None:
    """Returns at once if the run has a worker. Unsupervised, it needs no service and never lingers."""
    async with AsyncExitStack() as stack:
        if not stack.enter_context(own(home.worker_lock(run))):
            return
        control, board, objects = Control(home), Switchboard(keys), ObjectStore(home.objects)
        if first:  # only now that the lock is ours, or a service would send a worker for it
            control.set_fault(run, None)
            control.send(run, first.model_dump_json())
        journal = RunJournal(home, run, board)
        stack.callback(journal.close)
        state = journal.reader.state()
        journal.index(state)
        host, inbox = WorkerHost(control, run, state.config, objects, board), CommandInbox(control, run, board.bell)
        host.release_folder()  # a dead worker's claim must not come to life again, ahead of the folder's holder
        stack.push_async_callback(host.close)
        workplace = LocalWorkplace(state.config, home, run, objects, host.secrets)
        stack.push_async_callback(workplace.close)
        engine = Engine(state, journal, objects, workplace, inbox, host)
        await stack.enter_async_context(board.listening(home.worker_socket(run)))

        def shut_down() -> None:
            engine.shut_down()
            board.bell.set()

        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, shut_down)
        if supervised:
            stack.callback(asyncio.create_task(_mind_the_service(home, run, board)).cancel)

        while True:
            await host.find_keys()
            await engine.run()
            journal.index(engine.state)
            host.release_folder()
            if engine.state.ended or not supervised:
                return
            patience = LINGER_WITH_PROCESSES if workplace.background() else LINGER_SECONDS
            deadline = time.monotonic() + patience
            while not inbox.next():
                if engine.leaving or time.monotonic() > deadline:
                    return
                await inbox.wait()
            if engine.leaving:
                return


async def _mind_the_service(home: Home, run: str, board: Switchboard) -> None:
    """The service restarts workers, so workers restart the service, and hand it the keys that it lost."""
    known: int | None = None
    while True:
        pid = owner(home.service_lock)
        with suppress(WorkbenchError, OSError):
            if pid is None and not home.service_stopped.exists():
                await asyncio.to_thread(ensure_service, home, os.environ, run, board.keys)
            elif pid != known:
                await asyncio.to_thread(doorbell.ring, home.service_socket, {"run": run, "keys": board.keys})
        known = pid
        await asyncio.sleep(_SERVICE_CHECK_SECONDS)
