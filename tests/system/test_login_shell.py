import os

import pytest

from tests.support.systems import WINDOWS
from workbench.system.login_shell import login_environment

pytestmark = pytest.mark.skipif(WINDOWS, reason="Windows has no login shell")


def test_the_login_shells_variables_are_read_past_its_chatter(tmp_path, monkeypatch):
    (tmp_path / ".bash_profile").write_text("echo Welcome=home; export FROM_PROFILE='a=b\nc'\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/bash")
    found = login_environment(60)
    assert found["FROM_PROFILE"] == "a=b\nc" and "Welcome" not in found


@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexec sleep 600\n", "#!/bin/sh\nexit 1\n"])
def test_a_shell_that_is_missing_hangs_or_fails_leaves_our_own_variables(tmp_path, monkeypatch, script):
    if script:
        (tmp_path / "shell").write_text(script)
        (tmp_path / "shell").chmod(0o755)
    monkeypatch.setenv("SHELL", str(tmp_path / "shell"))
    assert login_environment(0.2) == dict(os.environ)
