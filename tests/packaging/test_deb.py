"""How the installed .deb fits into a desktop."""

import subprocess

import psutil
import pytest

from tests.packaging.test_installed_window import picture, screen  # noqa: F401
from tests.support.runs import Round, Script, until, write
from workbench.system.itself import APP_ID

pytestmark = [pytest.mark.installed, pytest.mark.timeout(600)]
ENTRY = f"/usr/share/applications/{APP_ID}.desktop"


def test_the_desktop_entry_and_the_appstream_data_are_valid():
    assert subprocess.check_output(["desktop-file-validate", ENTRY]) == b""
    data = "/usr/share/metainfo/local.horizon.workbench.metainfo.xml"
    assert subprocess.run(["appstreamcli", "validate", "--no-net", data]).returncode == 0


def test_the_desktop_opens_a_bundle_in_the_window(installed, screen):  # noqa: F811
    run, _ = installed.play(Script(Round([write("a.txt")])))
    installed("export", run, "--output", "my night.workbench")
    installed("delete", run)
    assert installed.start("gio", "open", "my night.workbench").wait() == 0
    search = ("xdotool", "search", "--onlyvisible", "--name", "Make it", "getwindowpid")
    window = psutil.Process(int(until(lambda: installed.start(*search).communicate()[0])))
    installed.stack.callback(window.kill)
    assert [each["status"] for each in installed.json("list")] == ["imported"]
    picture(screen, "bundle.png")
