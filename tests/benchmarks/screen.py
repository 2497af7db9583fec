"""What the window's benchmarks share: a display, the real window in a process of its own, and a meter of stalls.

async def scroll(window, pages):  # runs in the window's process, on its event loop
    await until(lambda: window.hub.session)
    with Stalls() as stalls:
        ...
    return stalls.figures()

with display() as screen, scratch_desk() as desk:
    figures = in_window(screen, desk, scroll, run_id=run.id, pages=20)
"""

import asyncio
import importlib
import json
import os
import subprocess
import sys
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.bench import percentile

ROOT = Path(__file__).parents[2]
_TICK = 0.001


@contextmanager
def display():
    """An Xvfb of its own. Yields the variables that send a Qt program there."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()


def in_window(screen, desk, scene, run_id=None, **arguments):
    """Opens the window on the desk's home, and returns what `await scene(window, **arguments)` does there, as JSON."""
    order = json.dumps([scene.__module__, scene.__name__, run_id, arguments])
    environ = {**desk.workbench.link.environ, **screen, "WORKBENCH_HOME": str(desk.workbench.home.root)}
    command = [sys.executable, "-m", __name__, order]
    done = subprocess.run(command, cwd=ROOT, env=environ, stdout=subprocess.PIPE, text=True, timeout=300, check=True)
    return json.loads(done.stdout.splitlines()[-1])


async def until(condition, seconds=90):
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(0.002)
    return found


class Stalls:
    """A timer asks for the event loop each millisecond, and notes the gaps between its turns."""

    def __enter__(self):
        from PySide6.QtCore import Qt, QTimer

        self.gaps, self._last = [], time.perf_counter()
        self._timer = QTimer(interval=round(_TICK * 1000), timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        return self

    def __exit__(self, *_):
        self._tick()
        self._timer.stop()

    def _tick(self):
        before, self._last = self._last, time.perf_counter()
        self.gaps.append(self._last - before)

    def figures(self):
        """In seconds. `p99` is the wait of a key pressed at any moment, so a long gap counts for all its length."""
        waits = [gap - tick * _TICK for gap in self.gaps for tick in range(max(1, round(gap / _TICK)))]
        return {"p99": percentile(waits, 0.99), "worst": max(self.gaps)}


def megabytes():
    """The most memory that this process has had resident."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def _perform(module, name, run_id, arguments):
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from workbench.ui.app import open_window

    scene, app, tasks = getattr(importlib.import_module(module), name), QApplication(sys.argv[:1]), []

    async def play(window):
        try:
            print(json.dumps(await scene(window, **arguments)), flush=True)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        window.close()

    def begin():
        if windows := [widget for widget in app.topLevelWidgets() if hasattr(widget, "hub") and widget.isVisible()]:
            tasks.append(asyncio.ensure_future(play(windows[0])))
        else:
            QTimer.singleShot(1, begin)

    QTimer.singleShot(0, begin)
    open_window(run_id)


if __name__ == "__main__":
    _perform(*json.loads(sys.argv[1]))
