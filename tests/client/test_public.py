import json

from tests.client import surface
from workbench import client


def test_the_python_api_and_the_command_line_have_only_grown():
    promised = json.loads(surface.RECORD.read_text("utf-8"))
    assert surface.broken(promised, surface.python() | surface.commands()) == []


def test_a_loss_or_a_new_need_is_found_and_an_addition_is_not():
    old = {"a": {"offers": ["x"], "needs": ["x"]}, "b": {"offers": ["y"], "needs": []}}
    assert surface.broken(old, old | {"a": {"offers": ["x", "z"], "needs": []}, "c": {"offers": []}}) == []
    found = surface.broken(old, {"b": {"offers": ["z"], "needs": ["z"]}})
    assert found == ["a is gone", "b has lost y", "b now needs z"]


def test_the_reference_lists_each_public_name_and_only_members_that_exist():
    words = surface.documented()
    assert sorted(words) == sorted(client.__all__)
    for name in client.__all__:
        assert words[name] - surface.members(getattr(client, name)) <= {"None", "environ"}, name
