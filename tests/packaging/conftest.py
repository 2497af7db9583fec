"""An installed `workbench`, outside the checkout. WORKBENCH_TEST_COMMAND names it; WORKBENCH_TEST_USER its user."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer


class Installed:
    def __init__(self, root, stack):
        self.root, self.stack = root, stack
        self.command, self.user = os.environ["WORKBENCH_TEST_COMMAND"], os.environ.get("WORKBENCH_TEST_USER")
        self.workspace = root / "my café"
        for folder in (root, self.workspace, root / "user", root / "tmp"):
            folder.mkdir(exist_ok=True)
            if self.user:
                shutil.chown(folder, self.user, self.user)
        self.environ = {
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(root / "user"),
            "TMPDIR": str(root / "tmp"),
            "WORKBENCH_HOME": str(root / "home"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "WORKBENCH_KEEP_AWAKE": "0",
            "WORKBENCH_LOCAL_SERVERS": "",
            "OPENAI_API_KEY": "sk-test-0123456789abcdefghij",
            "ANTHROPIC_API_KEY": "sk-test-0123456789abcdefghij",
        }

    def start(self, *argv, **more):
        who = {"user": self.user, "group": self.user, "extra_groups": []} if self.user else {}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {"env": self.environ, "cwd": self.root, "text": True, **who, **pipes, **more}
        process = self.stack.enter_context(subprocess.Popen(list(map(str, argv)), **options))
        self.stack.callback(process.terminate)
        return process

    def __call__(self, *words, code=0, stdin=""):
        process = self.start(self.command, *words)
        out, errors = process.communicate(stdin)
        assert code in (None, process.returncode) and "Traceback" not in errors, out + errors
        return errors if code == 2 else out

    def json(self, *words, code=0):
        return json.loads(self(*words, "--json", code=code))

    def play(self, script, *flags, provider="openai-chat", task="Make it."):
        """Returns what the scripted executor saw last."""
        server = self.stack.enter_context(ModelServer(script))
        model = ("--model", f"{provider}:test-model", "--base-url", server.base_url(provider))
        run = self.json("run", task, "--workspace", self.workspace, "--autonomy", "full", *model, *flags)
        assert run["status"] == "verified"
        return run["id"], [seen for seen in server.requests if seen.role == "executor"][-1].text


@pytest.fixture
def installed():
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:  # another user cannot reach tmp_path
        workbench = Installed(Path(root).resolve(), stack)
        yield workbench
        workbench("service", "stop")
