import shutil
from pathlib import Path

import pytest

from workbench.client.exchanging.importing import import_run

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def sample(desk):
    """A copy of a fixture, to change at will."""

    def copy(name):
        target = desk.root / "café inbox" / name
        target.parent.mkdir(exist_ok=True)
        return Path((shutil.copytree if (FIXTURES / name).is_dir() else shutil.copy)(FIXTURES / name, target))

    return copy


@pytest.fixture
def bring(desk):
    """Imports a fixture by its name, or any path."""
    runs = []

    def imported(path, **more):
        runs.append(desk.workbench.run(import_run(desk.workbench.link, FIXTURES / path, **more).run_id))
        return runs[-1]

    yield imported
    for run in runs:
        run.close()
