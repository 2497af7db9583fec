"""The settings of the person's own agent programs, as an editor may have saved them."""

import json
import os
import tomllib

import pytest

from workbench.agents import installs
from workbench.agents.acp import openclaw_settings
from workbench.agents.acp.keys import model_keys
from workbench.api.agent import Conversation, Needs
from workbench.api.model import ModelError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_and_keys_read_the_same_in_every_encoding(tmp_path, encoding):
    (tmp_path / "config.toml").write_bytes('model = "café"\r\n'.encode(encoding))
    (tmp_path / ".env").write_bytes("A_API_KEY=one\r\n# café\r\n".encode(encoding))
    assert installs.settings(tmp_path / "config.toml", tomllib.loads) == {"model": "café"}
    assert model_keys(tmp_path / ".env") == {"A_API_KEY": "one"}


def test_settings_past_the_limit_are_refused_by_name(tmp_path):
    (file := tmp_path / "config.toml").touch()
    os.truncate(file, 1 << 24)
    with pytest.raises(ModelError, match=r"config\.toml is larger than the limit"):
        installs.settings(file, tomllib.loads)


def test_the_path_of_openclaws_settings_may_start_with_a_tilde(tmp_path):
    (tmp_path / "claw.json").write_text("{agents: {defaults: {model: 'a/b'}}}")
    environment = {"HOME": str(tmp_path), "OPENCLAW_CONFIG_PATH": "~/claw.json"}
    talk = Conversation("executor", "", "", tmp_path, tmp_path / "private", None, None, Needs(("x",)), environment)
    with open(openclaw_settings.prepare(talk)[1]["OPENCLAW_CONFIG_PATH"]) as ours:
        assert json.load(ours)["agents"]["defaults"].get("model") == "a/b"
