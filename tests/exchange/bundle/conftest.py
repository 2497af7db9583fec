from contextlib import ExitStack

import pytest

from tests.exchange.bundle.example import example
from tests.support.runs import Desk


@pytest.fixture
def there(tmp_path, desk):
    """The other machine."""
    with ExitStack() as stack:
        (root := tmp_path.resolve() / "there").mkdir()
        other = Desk(root, stack)
        yield other
        other.workbench.stop_service()


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    return example(tmp_path_factory.getbasetemp().resolve())
