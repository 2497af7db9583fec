"""An installed wheel, against the checkout."""

import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.installed
PACKAGES = {"workbench": "workbench", "plugins": "workbench_plugins", "resources": "workbench_resources"}


@pytest.mark.parametrize(("folder", "package"), PACKAGES.items())
def test_it_holds_the_files_that_git_does_with_their_modes_and_no_others(installed, folder, package):
    listed = subprocess.check_output(["git", "ls-files", "-sz"], cwd=Path(__file__).parents[2] / folder, text=True)
    wanted = {line.partition("\t")[2]: line.startswith("100755") for line in listed.split("\0") if line}
    (root,) = Path(installed.command).resolve().parents[1].glob(f"lib/python3*/site-packages/{package}")
    files = [file for file in root.rglob("*") if file.is_file() and file.parent.name != "__pycache__"]
    assert {str(file.relative_to(root)): bool(file.stat().st_mode & 0o100) for file in files} == wanted
