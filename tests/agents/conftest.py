import pytest


@pytest.fixture
def toy(monkeypatch):
    """The scripted agent, under the name `toy`. Only a worker in this process knows it."""
    from tests.agents.toy import Toy
    from workbench.agents import registry

    toy = Toy()
    monkeypatch.setitem(registry._BACKENDS, "toy", lambda: toy)
    return toy
