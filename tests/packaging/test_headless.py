"""An installation with no Qt."""

import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.installed

IMPORT_ALL = """
import importlib, importlib.util, pkgutil, workbench, workbench_plugins
assert not importlib.util.find_spec("PySide6")
def load(package):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if module.name not in ("workbench.ui", "workbench.__main__"):
            try:
                loaded = importlib.import_module(module.name)
            except ModuleNotFoundError as error:
                print(error.name.partition(".")[0])
            else:
                module.ispkg and load(loaded)
load(workbench), load(workbench_plugins)
"""


def test_all_but_the_window_is_imported_without_qt(installed):
    python = Path(installed.command).resolve().with_name("python")
    missing = subprocess.run([python, "-I", "-c", IMPORT_ALL], stdout=subprocess.PIPE, text=True, check=True).stdout
    of_extras, of_windows = "google harbor opentelemetry requests", "_winapi msvcrt pywintypes win32api"
    assert set(missing.split()) <= {*of_extras.split(), *of_windows.split()}


def test_asking_for_the_window_says_what_is_missing(installed):
    assert "no display" in installed(code=2)
    installed.environ["QT_QPA_PLATFORM"] = "offscreen"
    assert "The window needs PySide6" in installed("demo", code=2)
