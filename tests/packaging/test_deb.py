"""How the installed .deb fits into a desktop."""

import re
import subprocess

import pytest

from tests.packaging.test_installed_window import picture, screen  # noqa: F401
from tests.support.runs import Round, Script, until, write
from workbench.system.itself import APP_ID

pytestmark = [pytest.mark.installed, pytest.mark.timeout(600)]
ENTRY = f"/usr/share/applications/{APP_ID}.desktop"


def test_the_desktop_entry_and_the_appstream_data_are_valid():
    assert subprocess.check_output(["desktop-file-validate", ENTRY]) == b""
    data = "/usr/share/metainfo/local.horizon.workbench.metainfo.xml"
    said = subprocess.run(["appstreamcli", "validate", "--no-net", data], capture_output=True, text=True).stdout
    # The project has no home page.
    assert "Validation" in said and set(re.findall(r"(?m)^[EW]: \S+ (\S+)", said)) <= {"url-homepage-missing"}, said


def test_the_desktop_opens_a_bundle_in_the_window(installed, screen):  # noqa: F811
    run, _ = installed.play(Script(Round([write("a.txt")])))
    installed("export", run, "--output", "my night.workbench")
    installed("delete", run)
    assert installed.start("gio", "open", "my night.workbench").wait() == 0
    search = ("xdotool", "search", "--onlyvisible", "--name", "Make it")
    until(lambda: installed.start(*search).communicate()[0])
    assert [each["status"] for each in installed.json("list")] == ["imported"]
    picture(screen, "bundle.png")
