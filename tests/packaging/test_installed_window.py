"""The installed window, on a screen of its own. WORKBENCH_TEST_PICTURES may name a folder for screenshots."""

import os
import re
from pathlib import Path

import psutil
import pytest
from PIL import ImageGrab

from tests.support.runs import until

pytestmark = [pytest.mark.installed, pytest.mark.timeout(600)]


@pytest.fixture
def screen(installed):
    server = installed.start("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset")
    installed.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
    return installed.environ["DISPLAY"]


def opened(installed, *words):
    app = installed.start(installed.command, *words)

    def shown():
        assert app.poll() is None, app.stderr.read()
        return installed.start("xdotool", "search", "--onlyvisible", "--class", "Horizon Workbench").communicate()[0]

    until(shown)
    return app


def picture(screen, name):
    if folder := os.environ.get("WORKBENCH_TEST_PICTURES"):
        ImageGrab.grab(xdisplay=screen).save(Path(folder, name))


def test_the_window_plays_the_demo_to_a_verified_end(installed, screen):
    app = opened(installed, "demo")
    (run,) = until(lambda: installed.json("list"))
    while (ended := installed.json("wait", run["id"], code=None))["status"] == "waiting":
        picture(screen, "gate.png")
        installed("approve", run["id"])
    assert ended["status"] == "verified"
    for process in psutil.Process(app.pid).children(recursive=True):
        assert not [name for name in process.environ() if re.match("QT_|QML", name)]
    picture(screen, "demo.png")
    app.terminate()
    assert "Traceback" not in app.communicate()[1]
