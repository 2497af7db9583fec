import os
from pathlib import Path

from tests.support.systems import linux_only
from workbench.core.config import RunConfig, SandboxConfig
from workbench.workspace.sandboxing.layout import Layout
from workbench.workspace.sandboxing.sandbox import Sandbox, probe


@linux_only
def test_a_machine_without_bubblewrap_is_told_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "defpath", str(tmp_path))
    protection = probe(config := SandboxConfig(network=False), None).protection(config)
    assert protection.level == "copy"
    assert "install bubblewrap" in protection.detail and "network cannot be turned off" in protection.detail


def test_the_persons_choice_needs_no_probe():
    assert probe(SandboxConfig(enabled=False), None).level == "off"


def test_a_settings_file_that_is_not_utf8_is_shown_without_its_secret(tmp_path):
    (home := tmp_path.resolve() / "home").mkdir()
    (home / ".npmrc").write_bytes(b"name=Ren\xe9\n_authToken=dummy\n")
    config = RunConfig.model_construct(workspace=str(tmp_path / "work"), environment={"HOME": str(home)})
    (shown,) = Layout(config, tmp_path / "data", tmp_path, Sandbox("copy")).executor().find(home / ".npmrc").hosts
    assert Path(shown).read_bytes() == b"name=Ren\xe9\n_authToken=\n"
