"""Naming agents on the command line."""

import pytest

from workbench.cli import inputs
from workbench.cli.parser import parse
from workbench.client import Workbench
from workbench.client.setup.agents import probe_agent
from workbench.core.errors import BadInput


def models(desk, *flags):
    keyless = Workbench(desk.home, {name: value for name, value in desk.environ.items() if "API_KEY" not in name})
    spec = inputs.run_spec(parse(["run", "Do it.", "--workspace", str(desk.workspace), *flags]))
    return keyless.create(spec).state().config.models


def test_agents_mix_with_api_models_and_need_no_key(desk, toy):
    toy.key_provider = "anthropic"
    mixed = models(desk, "--model", "openai-chat:m", "--base-url", "http://127.0.0.1:1", "--auditor-agent", "Toy:a:8b")
    assert (mixed.executor.id, mixed.auditor.agent.model, mixed.auditor.base_url) == ("openai-chat:m", "a:8b", None)
    each = models(desk, "--manager-agent", "toy", "--executor-agent", "toy:big", "--auditor-agent", "toy")
    assert [model.id for model in each.all()] == ["agent:toy", "agent:toy:big", "agent:toy"]


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--agent", "clod"], "There is no agent 'clod'. The agents are: claude"),
        (["--agent", " "], "name an agent"),
        (["--agent", "toy", "--model", "openai:m"], "not both"),
        (["--executor-agent", "toy"], "Name a model"),
    ],
)
def test_a_wrong_choice_is_refused_with_its_cause(desk, toy, flags, why):
    with pytest.raises(BadInput, match=why):
        models(desk, *flags)


async def test_the_agents_are_listed_with_their_abilities_and_can_be_probed(desk, toy):
    claude = next(entry for entry in desk.cli_json("agents") if entry["name"] == "claude")
    assert (claude["abilities"]["gate"], claude["abilities"]["fork"]) == ("all", False)
    assert (await probe_agent("toy", desk.environ)).version == "1.0"
