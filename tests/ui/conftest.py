"""Tests here are plain functions: asyncio's tasks advance whenever `qtbot` waits."""

import asyncio
import os
from collections.abc import Iterator

import pytest
import qasync
import shiboken6
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from pytestqt.qtbot import QtBot

from workbench.ui.collector import collect_on_this_thread

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def qt_loop(qapp: QApplication, qtbot: QtBot) -> Iterator[asyncio.AbstractEventLoop]:
    """An error in a task fails the test."""
    loop = qasync.QEventLoop(qapp, already_running=True)
    errors: list[dict[str, object]] = []
    loop.set_exception_handler(lambda _, context: errors.append(context))
    collect_on_this_thread(loop._timer)
    asyncio.set_event_loop(loop)
    asyncio.events._set_running_loop(loop)
    try:
        yield loop
        for task in asyncio.all_tasks(loop):
            task.cancel()
        qtbot.waitUntil(lambda: not asyncio.all_tasks(loop), timeout=20_000)
    finally:
        asyncio.events._set_running_loop(None)
        asyncio.set_event_loop(None)
        loop._QEventLoop__is_running = False  # its own `stop` would quit the application
        loop.close()
        shiboken6.delete(loop._timer)  # it still has timers, so a later test's thread must not collect it
    assert errors == []


@pytest.fixture
def ui(qt_loop, qtbot, desk):
    """Opens real windows on the scratch home. They are closed before its service is stopped."""
    from tests.ui.driving import Driver
    from workbench.ui.tasks import finish_threads

    driver = Driver(qtbot)
    yield driver
    for window in driver.windows:
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    finish_threads(30)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if "ui" in getattr(item, "fixturenames", ()):  # the offscreen platform has no window manager, and says so
            item.add_marker(pytest.mark.qt_log_ignore("^This plugin does not support "))
