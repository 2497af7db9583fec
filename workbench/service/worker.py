"""A worker: the one process that serves a run, for as long as the run is awake."""

import asyncio
import math
import os
import time
from contextlib import AsyncExitStack

from workbench.core.commands import Command
from workbench.engine.engine import Engine
from workbench.service.adapters import CommandInbox, RunJournal
from workbench.service.agent_workplace import AgentWorkplace
from workbench.service.awake import kept_awake
from workbench.service.host import WorkerHost
from workbench.service.staying import STAY, StayingWorkplace
from workbench.service.switchboard import Switchboard
from workbench.service.tether import is_crowded, mind_the_service, piped_keys
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.locks import own
from workbench.store.objects import ObjectStore
from workbench.store.settings import settings_or_defaults
from workbench.system import signals
from workbench.tools.outfit import Outfit
from workbench.workspace.running import orphans

# A person often answers at once, and a new worker takes seconds to load its model's SDK.
LINGER_SECONDS = 20.0
LINGER_ASLEEP = 5.0
LINGER_WITH_PROCESSES = 3600.0  # its background processes end with it


async def work(home: Home, run: str, keys: dict[str, str], *, supervised: bool, first: Command | None = None) -> bool:
    """Returns False at once if the run has a worker. Unsupervised, it needs no service and never lingers."""
    async with AsyncExitStack() as stack:
        if not stack.enter_context(own(home.worker_lock(run))):
            return False
        if supervised and home.service_stopped.exists():
            return False  # `service stop` has missed this process, which held no lock then
        # Also for a run that is only to be stopped, and so never prepares its workplace.
        orphans.end_marked(orphans.run_mark(home.scratch(run)))
        board, objects = Switchboard(keys), ObjectStore(home.objects)
        stack.callback(objects.leases.release)
        journal = RunJournal(home, run, board)
        stack.callback(journal.close)
        control = Control(home, make_room=journal.release_reserve)
        if first:  # only now that the lock is ours, or a service would send a worker for it
            control.set_fault(run, None)
            control.send(run, first.model_dump_json())
        state = journal.reader.state()
        journal.index(state)
        host = WorkerHost(home, control, run, state.config, objects, board)
        inbox = CommandInbox(control, run, board.bell)
        stack.push_async_callback(host.close)
        await host.plugins.load(state.plugins)
        outfit: Outfit = Outfit(state.config, home, run, objects, board.keys, host.secrets, lambda: engine.state.pages)
        host.more_secrets, toolboxes = outfit.secrets, host.plugins.toolboxes(outfit.servers.lend)
        kind = StayingWorkplace if not supervised and os.environ.get(STAY) else AgentWorkplace
        workplace = kind(state.config, home, run, objects, host.secrets, toolboxes, outfit)
        stack.push_async_callback(AgentWorkplace.close, workplace)  # even one that stays
        crew = host.crew = workplace.hire(host.seen)
        engine = Engine(state, journal, objects, workplace, inbox, host)
        await stack.enter_async_context(board.listening(home.worker_socket(run)))

        def shut_down() -> None:
            engine.shut_down()
            board.bell.set()

        signals.on_stop(shut_down)
        if supervised:
            board.keys.update(piped_keys())  # only now, so that a key handed over meanwhile came one way or the other
            stack.callback(asyncio.create_task(mind_the_service(home, run, board.keys)).cancel)

        while True:
            await host.find_keys()
            await outfit.learn_secrets()
            began = engine.state
            workplace.set_quota(int(settings_or_defaults(home).storage_gb * 1e9))  # it may have been raised meanwhile
            journal.trouble()  # holds the reserve from the first commit on; the engine reports it if that fails
            with kept_awake():
                await engine.run()
            await crew.hold()
            journal.release_reserve()  # on a full disk, the person's next command needs the room
            journal.index(engine.state)
            host.memory.learn(journal.reader, engine.state)
            host.release_folder()
            await host.plugins.notify(began, engine.state)
            engine.note_plugins()
            if isinstance(workplace, StayingWorkplace) and engine.state.status != "stopped":
                await workplace.stay()
            if engine.state.ended or not supervised:
                return True
            if not await _linger(home, run, engine, inbox, has_processes=bool(workplace.background())):
                return True
            await host.plugins.load(engine.state.plugins)


async def _linger(home: Home, run: str, engine: Engine, inbox: CommandInbox, *, has_processes: bool) -> bool:
    """Whether there is something to do again: a command, or an alarm."""
    if engine.state.status == "sleeping" and (engine.state.alarm or 0) > time.time() + LINGER_ASLEEP:
        return inbox.next() is not None and not engine.leaving
    deadline = time.monotonic() + (LINGER_WITH_PROCESSES if has_processes else LINGER_SECONDS)
    while not inbox.next() and time.time() < (engine.state.alarm or math.inf):
        if engine.leaving or time.monotonic() > deadline or (not has_processes and await is_crowded(home, run)):
            return False
        await inbox.wait()
    return not engine.leaving
