"""Lists that the product and the packaging scripts each need a copy of."""

import re
from pathlib import Path

from workbench.evaluate.harbor.wheel import FOR_THE_WINDOW
from workbench.ui.no_window import DEBIAN_PACKAGES

PACKAGING = Path(__file__).parents[2] / "packaging"


def test_the_advice_names_the_libraries_that_setup_installs():
    needs = (PACKAGING / "system-packages").read_text().split('"')[1]
    assert re.findall(r"^lib\S+ +(\S+)", needs, re.MULTILINE) == DEBIAN_PACKAGES.split()


def test_a_trials_wheel_leaves_out_what_a_headless_install_does():
    assert tuple(re.findall(r"^\w.*", (PACKAGING / "headless.txt").read_text(), re.MULTILINE)) == FOR_THE_WINDOW
