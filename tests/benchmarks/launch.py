"""Launch to the first painted window, against an empty PySide6 window of the same size.

Each launch is a new process on an Xvfb, with compiled bytecode, as an installed copy has. It is watched from outside:
the clock runs from before the process is started until a line of the screen is no longer black. What is painted then
is the window itself: menus, toolbar, docks, and the first page or the place of the last run. It is usable once it has
answered a second launch, which it does only with all its panels in, and has drawn the reopened run.
The kinds of launch take turns, and each figure is a median. The last run is the demo, run to its end.
"""

import compileall
import ctypes
import ctypes.util
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from statistics import median
from unittest import mock

from tests.benchmarks.bench import Row, ms, scratch_desk
from tests.benchmarks.screen import ROOT, display
from workbench.store import doorbell
from workbench.store.home import Home
from workbench.ui.preferences import Preferences
from workbench.ui.single import address

REPEATS, MOST = 5, 2.5
LINE, WIDTH, STILL_SECONDS = 400, 1920, 0.5
EMPTY = """
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([])
window = QMainWindow()
window.resize(1440, 900)
window.show()
app.exec()
"""


class Screen:
    """Reads one line of pixels from the X server."""

    def __init__(self, name):
        self._x = x = ctypes.CDLL(ctypes.util.find_library("X11"))
        x.XOpenDisplay.restype = x.XGetImage.restype = x.XDefaultRootWindow.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(x.XOpenDisplay(name.encode()))
        self._root = ctypes.c_void_p(x.XDefaultRootWindow(self._display))

    def line(self):
        image = self._x.XGetImage(self._display, self._root, 0, LINE, WIDTH, 1, ctypes.c_ulong(0xFFFFFF), 2)
        pixels = ctypes.string_at(ctypes.c_void_p.from_address(image + 16).value, WIDTH * 4)  # after four ints
        self._x.XDestroyImage(ctypes.c_void_p(image))
        return pixels

    def is_black(self):
        return self.line() == bytes(WIDTH * 4)

    def close(self):
        self._x.XCloseDisplay(self._display)


def wait(condition):
    deadline = time.perf_counter() + 60
    while not condition():
        assert time.perf_counter() < deadline, "the window did not come"
        time.sleep(0.002)
    return time.perf_counter()


def launch(screen, environ, home=None):
    """Seconds until it is painted, and until it is usable. With no home, it is the empty window."""
    wait(screen.is_black)
    reopens = home and Preferences.load(home).run
    saved = reopens and (home.root / "window.json").stat().st_mtime_ns
    command = [sys.executable, *(("-m", "workbench") if home else ("-c", EMPTY))]
    environ = environ | ({"WORKBENCH_HOME": str(home.root)} if home else {})
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, env=environ, stdin=subprocess.DEVNULL) as process:
        try:
            usable = painted = wait(lambda: not screen.is_black())
            if reopens:  # it saves which run it has opened
                wait(lambda: (home.root / "window.json").stat().st_mtime_ns != saved)
            if home:
                with mock.patch.dict(os.environ, environ, clear=True):
                    door = address(home)
                usable, seen = wait(lambda: doorbell.ring(door, {"id": "benchmark"})), screen.line()
                while time.perf_counter() < usable + STILL_SECONDS:
                    time.sleep(0.005)
                    if seen != (seen := screen.line()):
                        usable = time.perf_counter()
        finally:
            process.terminate()
    return painted - start, usable - start


def measure():
    compileall.compile_dir(ROOT / "workbench", quiet=1)
    with display() as variables, scratch_desk() as desk, closing(Screen(variables["DISPLAY"])) as screen:
        environ = {**desk.environ, **variables, "SHELL": "/bin/sh"}
        with closing(desk.workbench.start_demo()) as demo:
            assert demo.wait().status == "verified"
            Preferences(run=demo.id).save(desk.home)
        fresh, turns = Home(desk.home.root.with_name("fresh")), []
        for _ in range(REPEATS + 1):
            shutil.rmtree(fresh.root, ignore_errors=True)
            turns.append([launch(screen, environ, home) for home in (None, fresh, desk.home)])
    floor, *figures = ([median(times) for times in zip(*kind, strict=True)] for kind in zip(*turns[1:], strict=True))
    for name, (painted, usable) in zip(("first launch", "reopening the last run"), figures, strict=True):
        yield Row(
            f"Launch to first painted window, {name}",
            f"at most {MOST} × an empty PySide6 window",
            f"{ms(painted)}, {painted / floor[0]:.1f} ×; usable at {ms(usable)}",
            painted <= MOST * floor[0],
            peer=f"empty window {ms(floor[0])}",
        )
