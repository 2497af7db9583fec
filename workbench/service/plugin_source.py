"""The process of one plugin's wake source. Each run that subscribes to it has a thread."""

import asyncio
import logging
import os
import sqlite3
import sys
import threading
import time
from collections.abc import AsyncIterable
from contextlib import suppress

from workbench.api.hooks import Subscription, WakeEvent, WakeSource
from workbench.core.commands import LONGEST_MESSAGE
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.text import excerpt
from workbench.extensions.loading import cause, load_plugins, offered
from workbench.store import doorbell, wakes
from workbench.store.control import Control
from workbench.store.database import StoreError
from workbench.store.home import Home
from workbench.store.settings import load_settings
from workbench.system import pipes

AGAIN_SECONDS = 30.0
_LOOK_SECONDS = 1.0

log = logging.getLogger(__name__)


class _Unsubscribed(Exception):
    pass


def serve_source(home: Home, name: str) -> None:
    """Until the service, which holds standard input, has gone."""
    control, newest, finder = Control(home), 0, _Finder(home, name)
    query = "SELECT number, run, target FROM triggers WHERE kind = 'plugin' AND number > ? ORDER BY number"
    while True:
        with suppress(StoreError):
            for number, run, target in control.read(query, newest):
                newest, (source, _, argument) = number, target.partition(":")[2].partition(":")
                if source == name:
                    threading.Thread(target=_Feed(home, finder, number, run, argument).serve, daemon=True).start()
        if pipes.stirs_within(sys.stdin.fileno(), _LOOK_SECONDS):
            os._exit(0)  # a plugin's own threads must not keep it alive


class _Finder:
    def __init__(self, home: Home, name: str) -> None:
        self._home, self.name, self._finding = home, name, threading.Lock()
        self._source: WakeSource | None = None

    def source(self) -> WakeSource:
        with self._finding:
            if self._source is None:
                plugins = load_plugins(load_settings(self._home))
                offers = (found for _, found in offered(plugins, "wake_sources") if self.name in found)
                if (offer := next(offers, None)) is None:
                    problems = "".join(f" {plugin.name}: {plugin.problem}" for plugin in plugins if plugin.problem)
                    raise BadInput(f"No plugin that is on offers it.{problems}")
                self._source = offer[self.name]
            return self._source


class _Feed:
    def __init__(self, home: Home, finder: _Finder, number: int, run: str, argument: str) -> None:
        self._home, self._control, self._finder = home, Control(home), finder
        self._number, self._run, self._argument = number, run, argument

    def serve(self) -> None:
        with suppress(_Unsubscribed, wakes.Ended, wakes.NoSuchRun):
            while True:
                try:
                    self._call()
                except _Unsubscribed:
                    return
                except (Exception, SystemExit) as error:
                    why = str(error) if isinstance(error, WorkbenchError) else cause(error)
                    text = f"The wake source {self._finder.name} failed, and is being tried again. {why}"
                    # The run must know that it may be deaf, but once for each kind of failure will do.
                    if self._queue(WakeEvent(text, key=f"failed with {type(error).__name__}")):
                        log.warning("%s", text)
                time.sleep(AGAIN_SECONDS)

    def _call(self) -> None:
        if not (rows := self._control.read("SELECT seen FROM triggers WHERE number = ?", self._number)):
            raise _Unsubscribed
        cursor = None if rows[0][0] is None else rows[0][0].decode()
        events = self._finder.source()(Subscription(self._run, self._argument, cursor))
        if isinstance(events, AsyncIterable):
            asyncio.run(self._drain(events))
        else:
            for event in events:
                self._queue(event)

    async def _drain(self, events: AsyncIterable[WakeEvent]) -> None:
        async for event in events:
            await asyncio.to_thread(self._queue, event)

    def _queue(self, event: WakeEvent) -> bool:
        """Blocks while the run's queue is full, which holds the source back."""
        if not isinstance(event, WakeEvent) or not event.text.strip():
            raise BadInput("It must yield WakeEvents that have a text.")
        text = excerpt(event.text, LONGEST_MESSAGE - 100)
        key = None if event.key is None else f"{self._finder.name}:{self._argument}\n{event.key}"

        def write(connection: sqlite3.Connection) -> bool:
            change = "UPDATE triggers SET seen = coalesce(?, seen) WHERE number = ?"
            cursor = None if event.cursor is None else event.cursor.encode()
            if not connection.execute(change, (cursor, self._number)).rowcount:
                raise _Unsubscribed
            return wakes.queue(connection, self._run, text, "plugin", key)

        while True:
            with suppress(wakes.Full, StoreError):
                if new := self._control.write(write):
                    doorbell.ring(self._home.service_socket, {"run": self._run})
                return new
            time.sleep(_LOOK_SECONDS)
