from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.exchange.bundle.example import example


@pytest.fixture
def bundle(tmp_path_factory):
    with ThreadPoolExecutor(1) as thread:  # this one runs the window's loop
        return thread.submit(example, tmp_path_factory.getbasetemp().resolve()).result().path
