import os

from workbench.core.config import SandboxConfig
from workbench.workspace.sandboxing.sandbox import probe


def test_a_machine_without_bubblewrap_is_told_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "defpath", str(tmp_path))
    protection = probe(config := SandboxConfig(network=False), None).protection(config)
    assert protection.level == "copy"
    assert "install bubblewrap" in protection.detail and "network cannot be turned off" in protection.detail


def test_the_persons_choice_needs_no_probe():
    assert probe(SandboxConfig(enabled=False), None).level == "off"
