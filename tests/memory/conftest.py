import pytest

from workbench.client.lasting.memory import Memories
from workbench.store.settings import change_setting


@pytest.fixture
def memories(desk):
    desk.home.create()
    change_setting(desk.home, ("embedding_model",), "")  # even where the extra is installed
    return Memories(desk.workbench)


@pytest.fixture
def here(desk):
    return str(desk.workspace)
