"""Runs a task's own scripts in the sandbox, and reads the reward. Everything here blocks."""

import asyncio
import json
import math
import os
import shutil
import stat
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.core.config import ModelChoice, Models, RunConfig, SandboxConfig
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.inputs.encoding import decode
from workbench.core.text import duration, one_line
from workbench.evaluate.experiments.files import to_hide
from workbench.evaluate.experiments.model import reward_of
from workbench.evaluate.experiments.tasks import Task
from workbench.evaluate.experiments.variables import variables
from workbench.store.home import Home, make_private_folder
from workbench.store.private_files import write_private
from workbench.workspace.copying.filecopy import Copier
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.environment import recordable
from workbench.workspace.running import orphans
from workbench.workspace.running.commands import Commands, Finished
from workbench.workspace.sandboxing import mapping
from workbench.workspace.sandboxing.layout import Layout
from workbench.workspace.sandboxing.sandbox import Sandbox, probe
from workbench.workspace.sandboxing.world import Mount, World

OUTPUT = "test-stdout.txt"
_LARGEST_REWARD = 1 << 16
_NOBODY = ModelChoice(provider="scripted", name="none")


class NoReward(WorkbenchError):
    """The verifier gave no judgement, which is not a judgement of zero."""


class Halted(Exception):
    """The work was called off, and can be taken up again."""


def require_sandbox() -> Sandbox:
    sandbox = probe(SandboxConfig(), None)
    if sandbox.level != "sandbox":
        raise BadInput(f"Tasks need the sandbox, to map /app and to hide their tests: {sandbox.problem}.")
    return sandbox


@dataclass(frozen=True)
class Examiner:
    home: Home
    environ: Mapping[str, str]
    sandbox: Sandbox
    time_factor: float
    halt: threading.Event

    def solve(self, task: Task, workspace: Path, scratch: Path) -> Finished:
        scratch.mkdir(parents=True, exist_ok=True)
        mounts = [_copy_of(task.folder / "solution", scratch, mapping.SOLUTION / "solve.sh")]
        seconds = (task.agent_seconds or 3600) * self.time_factor
        parts = (task, workspace, scratch, mounts, task.solution_variables, task.network)
        return self._run(*parts, f"{mapping.SOLUTION}/solve.sh", seconds)

    def verify(self, task: Task, workspace: Path, agents_scratch: Path, results: Path) -> float:
        """On copies, so that it can be done again, and no test is left where a follow-up would find it."""
        scratch, seconds = results.with_name(f"{results.name}.scratch"), task.verifier_seconds * self.time_factor
        orphans.end_marked(orphans.run_mark(scratch))
        make_private_folder(results.parent)
        for folder in (scratch, results):
            remove_tree(folder)
            folder.mkdir(mode=0o700, parents=True)
        try:
            if not workspace.is_dir():
                raise NoReward(f"The workspace {workspace} is gone.")
            Copier(scratch).copy(workspace, scratch / "files")
            for name in ("tmp", "logs"):  # a container would still hold what the agent left there
                Copier(scratch).copy(agents_scratch / name, scratch / name)
            mapping.logs(scratch).layers[0].chmod(0o700)
            remove_tree(scratch / "logs" / "verifier")
            mounts = [_copy_of(task.folder / "tests", scratch, mapping.TESTS / "test.sh")]
            mounts.append(Mount(mapping.LOGS / "verifier", "write", (results,)))
            parts = (task, scratch / "files", scratch, mounts, task.verifier_variables, task.verifier_network)
            finished = self._run(*parts, f"{mapping.TESTS}/test.sh", seconds)
        finally:
            remove_tree(scratch)
            _make_private(results)
        remove_tree(results / OUTPUT)
        write_private(results / OUTPUT, finished.output.encode(errors="replace"))
        if finished.code is None:
            raise NoReward(f"The verifier did not finish in {duration(seconds)}.")
        if (reward := read_reward(results)) is None:
            said = one_line(finished.output[-200:], 200)
            raise NoReward(f"The verifier wrote no reward, and exited with {finished.code}. {said}".strip())
        return reward

    def _run(
        self,
        task: Task,
        workspace: Path,
        scratch: Path,
        mounts: Sequence[Mount],
        more: Mapping[str, str],
        network: bool,
        script: str,
        seconds: float,
    ) -> Finished:
        hidden = tuple(map(os.path.realpath, (self.home.trials, *to_hide(task))))
        config = RunConfig(
            goal=task.instruction,
            workspace=str(workspace),
            models=Models(manager=_NOBODY, executor=_NOBODY, auditor=_NOBODY),
            sandbox=SandboxConfig(workdir=task.workdir, hidden=hidden),
            environment=recordable(self.environ) | variables(task, self.environ, more),
        )
        layout = Layout(config, self.home.root.resolve(), scratch, self.sandbox)
        commands = Commands(self.sandbox, scratch, network, tuple)

        async def world() -> World:
            return layout.executor().adding(mounts)

        async def run() -> Finished:
            work = asyncio.create_task(commands.run(world, f"chmod +x {script}; {script}", seconds))
            while not (await asyncio.wait([work], timeout=0.1))[0]:
                if self.halt.is_set():
                    work.cancel()
                    await asyncio.wait([work])
                    raise Halted
            return work.result()

        return asyncio.run(run())


def read_reward(folder: Path) -> float | None:
    plain, named = _number(folder / "reward.txt"), _number(folder / "reward.json")
    if plain is not None and named is not None and not math.isclose(plain, named, abs_tol=0.005):
        raise NoReward(f"The verifier's two rewards differ: {plain:g} in reward.txt, {named:g} in reward.json.")
    return plain if named is None else named


def _number(file: Path) -> float | None:
    if not os.path.lexists(file):
        return None
    status = file.lstat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_REWARD:
        raise NoReward(f"The verifier's {file.name} is not a small, plain file.")
    text = decode(file.read_bytes()) or ""
    try:
        found = json.loads(text) if file.suffix == ".json" else float(text)
        if isinstance(found, dict):
            found = reward_of(found)
        if math.isfinite(found):
            return float(found)
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise NoReward(f"The verifier's {file.name} holds no reward: {one_line(text, 60)!r}.")


def _make_private(results: Path) -> None:
    """The verifier chose the modes of what it left. A link is not followed."""
    paths = [results]
    for path in paths:  # it grows
        with suppress(OSError):
            if stat.S_ISDIR(mode := path.lstat().st_mode):
                path.chmod(0o700)
                paths += path.iterdir()
            elif stat.S_ISREG(mode):
                path.chmod(0o600)


def _copy_of(folder: Path, scratch: Path, script: Path) -> Mount:
    """Of a task's folder, where its `script` is to run. Other files there may be data, and stay as they are."""
    copy = shutil.copytree(folder, scratch / script.parent.name, ignore_dangling_symlinks=True)
    for each in (copy, *copy.rglob("*")):
        each.chmod(each.stat().st_mode | 0o200)  # an installed task may be read-only
    saved = (copy / script.name).read_bytes()
    plain = (decode(saved) or "").replace("\r\n", "\n").encode() or saved
    # An editor on Windows spoils the first line too. Any other script keeps its bytes, which it may compare.
    if plain.partition(b"\n")[0] != saved.partition(b"\n")[0]:
        (copy / script.name).write_bytes(plain)
    return Mount(script.parent, "write", (copy,))
