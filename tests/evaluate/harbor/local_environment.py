"""An environment for Harbor where no Docker runs: one lasting bubblewrap sandbox, with a root of its own.

It borrows the host's /usr and /etc, builds no image and has one user. Harbor imports it, under Python 3.12.
"""

import asyncio
import itertools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

_BORROWED = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64")
_PASSED_ON = ("SSL_CERT_FILE", "SSL_CERT_DIR", "PIP_CERT", "PIP_INDEX_URL", "UV_DEFAULT_INDEX")


class Local(BaseEnvironment):
    def __init__(self, *arguments, installed=None, path="/usr/local/bin:/usr/bin:/bin", **named):
        """`installed` is a host folder that serves as /installed-agent, as a layer of an image would."""
        super().__init__(*arguments, **named)
        self._installed, self._path, self._numbers, self._shell = installed, path, itertools.count(), None
        self._workdir = self.task_env_config.workdir or "/app"

    @staticmethod
    def type():
        return "local"

    def _validate_definition(self):
        pass

    async def start(self, force_build):
        self._root = Path(tempfile.mkdtemp(prefix="harbor-root-"))
        for folder in ("/logs/agent", "/logs/verifier", "/logs/artifacts", "/tmp", "/root", "/.calls", self._workdir):
            self._host(folder).mkdir(parents=True, exist_ok=True)
        self._copy_as_the_dockerfile_says()
        argv = ["bwrap", "--unshare-pid", "--die-with-parent", "--bind", self._root, "/"]
        for folder in _BORROWED:
            argv += ["--ro-bind-try", folder, folder]
        if self._installed:
            argv += ["--bind", self._installed, "/installed-agent"]
        environ = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self._shell = await asyncio.create_subprocess_exec(
            *argv,
            *("--dev", "/dev", "--proc", "/proc", "--chdir", "/", "sh"),
            stdin=subprocess.PIPE,
            env={**environ, "PATH": self._path, "HOME": "/root", "LANG": "C.UTF-8"},
        )

    def _copy_as_the_dockerfile_says(self):
        dockerfile = self.environment_dir / "Dockerfile"
        if not dockerfile.exists():
            shutil.copytree(self.environment_dir, self._host(self._workdir), dirs_exist_ok=True)
            return
        for line in dockerfile.read_text().splitlines():
            if line.startswith("COPY "):
                *sources, target = shlex.split(line)[1:]
                for source in (self.environment_dir / name for name in sources):
                    if source.is_dir():
                        shutil.copytree(source, self._host(target), dirs_exist_ok=True)
                    else:
                        shutil.copy(source, self._host(target))

    async def stop(self, delete):
        if self._shell:
            self._shell.stdin.close()  # the shell ends, and with it every process of the sandbox
            await self._shell.wait()
            self._shell = None
            shutil.rmtree(self._root, ignore_errors=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        """As with `docker exec`, the command goes on if the call is cancelled."""
        call = f"/.calls/{next(self._numbers)}"
        with open(self.trial_paths.trial_dir / "commands.txt", "a") as seen:
            print(command, env, file=seen)
        exports = "".join(f"export {name}={shlex.quote(text)}\n" for name, text in (self._merge_env(env) or {}).items())
        self._host(call).write_text(f"{exports}cd {shlex.quote(cwd or self._workdir)} || exit\n{command}\n")
        line = f"(bash {call} >{call}.out 2>{call}.err; echo $? >{call}.new; mv {call}.new {call}.code) </dev/null &\n"
        self._shell.stdin.write(line.encode())
        async with asyncio.timeout(timeout_sec):
            while not self._host(f"{call}.code").exists():
                if self._shell.returncode is not None:
                    raise RuntimeError("The sandbox has ended.")
                await asyncio.sleep(0.02)
        out, err, code = (self._host(f"{call}.{end}").read_text(errors="replace") for end in ("out", "err", "code"))
        return ExecResult(stdout=out, stderr=err, return_code=int(code))

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._host(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._host(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self._host(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._host(source_dir), target_dir, dirs_exist_ok=True)

    def _host(self, path):
        inside = Path(self._workdir, path)
        if self._installed and inside.is_relative_to("/installed-agent"):
            return self._installed / inside.relative_to("/installed-agent")
        return self._root / inside.relative_to("/")
