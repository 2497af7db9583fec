import pytest

from tests.exchange.bundle.example import example


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    return example(tmp_path_factory.getbasetemp().resolve()).path
