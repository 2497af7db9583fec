"""The half of a Harbor trial that runs in its environment. It needs no Harbor.

    python -m workbench.evaluate.harbor.trial work FOLDER     carries out FOLDER/orders.json
    python -m workbench.evaluate.harbor.trial finish FOLDER   cuts the work if it goes on, exports, prints the outcome

The worker is detached from both, so that the task's servers are still up when the verifier comes.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from pydantic import BaseModel, Field

from workbench.client import Workbench
from workbench.client.starting.spec import workspace_folder
from workbench.core.errors import BadInput
from workbench.core.summary import UsageSummary
from workbench.store.home import Home
from workbench.store.locks import own
from workbench.system import children, itself, signals
from workbench.system.liveness import is_alive

NAME = "workbench"
BUNDLE, TRAJECTORY, OUTPUT = "run.workbench", "trajectory.json", "workbench.txt"
_COMMAND = itself.command("workbench", isolated=True)
_STOP_SECONDS = 20.0


class Orders(BaseModel):
    instruction: str
    flags: list[str]
    keys: dict[str, str] = Field(repr=False)  # by their variables
    workspace: str | None = None
    mcp_servers: dict[str, Any] = {}
    logs: str


class Outcome(BaseModel):
    status: str  # the run's, or "cut" by Harbor, or "error"
    reason: str | None = None
    detail: str = ""
    said_done: bool = False
    run: str | None = None
    rounds: int = 0
    usage: UsageSummary | None = None
    usage_by_role: dict[str, UsageSummary] = {}
    problems: list[str] = []  # what could not be exported


class Trial:
    def __init__(self, folder: Path) -> None:
        self._folder, self._home = folder, Home(folder / "home")
        self._orders, self._started = folder / "orders.json", folder / "started.json"
        self._settled, self._launching = folder / "settled", folder / "launching.lock"
        self._environ = {**os.environ, "WORKBENCH_HOME": str(self._home.root), "WORKBENCH_KEEP_AWAKE": "0"}

    def work(self) -> None:
        with own(self._launching) as ours:
            if not ours or not self._orders.exists():
                return  # `finish` came first
            orders = Orders.model_validate_json(self._orders.read_bytes())
            self._orders.unlink()
            worker = self._launch(orders)
            born = psutil.Process(worker.pid).create_time()
            self._started.write_text(json.dumps({"pid": worker.pid, "born": born, "logs": orders.logs}))
        _wait(lambda: self._settled.exists() or worker.poll() is not None, float("inf"))

    def finish(self) -> Outcome:
        _wait(self._call_off, _STOP_SECONDS)
        if not self._started.exists():
            return Outcome(status="cut", detail="The run had not begun.")
        started = json.loads(self._started.read_text())
        cut, logs = self._cut(started["pid"], started["born"]), Path(started["logs"])
        workbench = Workbench(self._home)
        said = (logs / OUTPUT).read_text(errors="replace")[-2000:].strip() if (logs / OUTPUT).exists() else ""
        if not (runs := workbench.runs()):
            return Outcome(status="cut" if cut else "error", detail=said)
        summary = workbench.run(runs[0].id).summary()
        status: str = summary.status
        if status == "running" or (cut and not summary.ended):
            status = "cut" if cut else "error"
        exports = (
            self._export(summary.id, "bundle", logs / BUNDLE),
            self._export(summary.id, "atif", logs / TRAJECTORY),
        )
        return Outcome(
            status=status,
            reason=summary.reason,
            detail=f"The worker ended before its run did. {said}" if status == "error" else summary.detail,
            said_done=status in ("verified", "claimed"),
            run=summary.id,
            rounds=summary.round,
            usage=summary.usage,
            usage_by_role={role: used for role, used in summary.usage_by_role.items() if used.input_tokens},
            problems=[problem for problem in exports if problem],
        )

    def _launch(self, orders: Orders) -> subprocess.Popen[bytes]:
        from workbench.service.staying import STAY

        workspace, note = orders.workspace or os.getcwd(), ""
        if not orders.workspace and not self._can_snapshot(workspace):
            note = f"\n\nThis task's working folder is {workspace}. Commands start elsewhere, so use absolute paths."
            workspace = str(self._folder / "workspace")
            os.mkdir(workspace)
        goal = self._folder / "instruction.md"
        goal.write_text(orders.instruction + note, encoding="utf-8")
        argv = [
            *_COMMAND,
            "run",
            f"@{goal}",
            f"--workspace={workspace}",
            "--foreground",
            "--no-defaults",
            *orders.flags,
        ]
        if orders.mcp_servers:
            (self._folder / "mcp.json").write_text(json.dumps({"mcpServers": orders.mcp_servers}))
            argv.append(f"--mcp-config={self._folder / 'mcp.json'}")
        environ = {**self._environ, **orders.keys, STAY: str(self._settled)}
        os.makedirs(orders.logs, exist_ok=True)
        with open(Path(orders.logs, OUTPUT), "wb") as output:
            return subprocess.Popen(
                argv, env=environ, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **children.detached()
            )

    def _can_snapshot(self, folder: str) -> bool:
        """Not the whole machine, nor a home folder."""
        try:
            workspace_folder(folder, self._home)
        except BadInput:
            return False
        return True

    def _call_off(self) -> bool:
        """Orders that nobody has read hold a key, and must not be carried out later. False during a launch."""
        with own(self._launching) as ours:
            if ours:
                self._orders.unlink(missing_ok=True)
            return ours

    def _cut(self, pid: int, born: float) -> bool:
        """Whether it was still at work."""

        def working() -> bool:
            with contextlib.suppress(psutil.Error):
                worker = psutil.Process(pid)
                alive = abs(worker.create_time() - born) < 2 and is_alive(worker)
                return alive and not self._settled.exists()
            return False

        if not working():
            return False
        with contextlib.suppress(psutil.Error):
            signals.ask_to_stop(pid)
            if not _wait(lambda: not working(), _STOP_SECONDS):
                psutil.Process(pid).kill()
        return True

    def _export(self, run: str, form: str, file: Path) -> str | None:
        argv = [*_COMMAND, "export", run, f"--format={form}", f"--output={file}"]
        done = subprocess.run(argv, env=self._environ, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            return f"{file.name} was not written: {done.stderr.decode(errors='replace')[-500:].strip()}"
        file.chmod(0o644)  # the host's user is not the container's
        return None


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


if __name__ == "__main__":
    verb, given = sys.argv[1:]
    if verb == "work":
        Trial(Path(given)).work()
    else:
        print(Trial(Path(given)).finish().model_dump_json())
