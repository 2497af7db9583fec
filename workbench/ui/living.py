"""The window's life after its first paint: the event loop, signals, and later launches."""

import asyncio
import os
import signal
import socket
from contextlib import closing, suppress

import qasync
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from workbench.client import Workbench
from workbench.store import doorbell
from workbench.system import signals
from workbench.system.login_shell import login_environment
from workbench.ui.collector import collect_on_this_thread
from workbench.ui.tasks import finish_threads
from workbench.ui.warming import warm_up
from workbench.ui.window import MainWindow

_PARTING_SECONDS = 10


def live(app: QApplication, window: MainWindow, run_id: str | None, demo: bool, listener: socket.socket | None) -> None:
    collect_on_this_thread(app)
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_serve(window, run_id, demo, listener))
    finish_threads(_PARTING_SECONDS)


async def _serve(window: MainWindow, run_id: str | None, demo: bool, listener: socket.socket | None) -> None:
    window.furnish(Workbench())
    with window.crashes.watching():
        await _until_closed(window, run_id, demo, listener)


async def _until_closed(window: MainWindow, run_id: str | None, demo: bool, listener: socket.socket | None) -> None:
    closed = asyncio.Event()
    window.closed.connect(closed.set)
    _close_on_signals(window)
    window.hub.start(None if any(map(os.isatty, range(3))) else login_environment)
    window.hub.rouse_service()
    window.begin(run_id, demo=demo)
    warm_up(window)
    door = await _answer_launches(window, listener) if listener else None
    await closed.wait()
    if door:
        door.close()
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


async def _answer_launches(window: MainWindow, listener: socket.socket) -> asyncio.Server:
    granted: set[str] = set()

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError, asyncio.CancelledError):
            wish = doorbell.decode(await reader.readline())
            if not wish or not window.isVisible():
                return
            if (name := str(wish.get("id"))) not in granted:
                granted.add(name)
                window.come_forward(str(wish.get("token") or ""))
                if wish.get("run") or wish.get("demo"):
                    window.grant(str(wish.get("run") or ""))
            writer.write(doorbell.encode({"granted": True}))
            await writer.drain()

    return await doorbell.serve(listener, answer)


def _close_on_signals(window: MainWindow) -> None:
    # Python handles a signal when it next runs, which the poll of the runs sees to.
    for number in signals.STOPS:
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    signals.listen()
