"""The settings file, the data folder and the sandbox."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from workbench.client.doctor.findings import Check, Finding
from workbench.client.doctor.stored import stored_runs
from workbench.client.workbench import Workbench
from workbench.core.config import SandboxConfig
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.text import count
from workbench.store.database import Newer
from workbench.system.shell import HOW_TO_GET_BASH, find_bash
from workbench.workspace.sandboxing.sandbox import probe

_GB = 10**9


def checks(workbench: Workbench, project: Path | None) -> list[Check]:
    return [
        Check("data", "Settings file", partial(_settings, workbench, project)),
        Check("data", "Data folder", partial(_folder, workbench)),
        Check("data", "Stored runs", partial(stored_runs, workbench), 120),
        Check("sandbox", "bubblewrap", partial(_sandbox, workbench), 70),
        Check("sandbox", "bash", _bash),
    ]


def _settings(workbench: Workbench, project: Path | None, check: Check) -> Iterator[Finding]:
    path = workbench.home.settings
    try:
        notes = workbench.effective(project).notes
    except BadInput as error:
        yield check.found("problem", str(error), "Correct it, or remove it to use the default.")
        return
    yield check.found("ok", str(path) if path.exists() else f"The defaults hold. There is no {path}.")
    for note in notes:
        yield check.found("warning", note, name="Settings")


def _folder(workbench: Workbench, check: Check) -> Iterator[Finding]:
    root = workbench.home.root
    try:
        workbench.home.create()
        with tempfile.TemporaryFile(dir=root, buffering=0) as trial:
            trial.write(b"trial")
        free, runs = shutil.disk_usage(root).free, len(workbench.runs())
    except Newer as error:
        yield check.found("problem", str(error), "Or set WORKBENCH_HOME to another folder.")
        return
    except (OSError, WorkbenchError) as error:
        yield check.found("problem", str(error), "Make the folder writable, or set WORKBENCH_HOME to another.")
        return
    detail = f"{root} holds {count(runs, 'run')}, and has {free / _GB:,.1f} GB free."
    if free < _GB:
        yield check.found("warning", detail, "Free some space, such as with `workbench delete RUN`.")
    else:
        yield check.found("ok", detail)


def _bash(check: Check) -> Iterator[Finding]:
    if bash := find_bash():
        yield check.found("ok", f"Commands run in {bash}.")
    else:
        yield check.found("problem", "Commands need bash, which is not installed.", HOW_TO_GET_BASH)


def _sandbox(workbench: Workbench, check: Check) -> Iterator[Finding]:
    folder = workbench.home.root
    try:
        workbench.home.create()
        sandbox = probe(SandboxConfig(), folder)
    except (OSError, BadInput):  # the folder's own check says so
        sandbox = probe(SandboxConfig(), None)
    mend = f"{sandbox.problem[:1].upper()}{sandbox.problem[1:]}."
    if sandbox.level != "sandbox":
        yield check.found("warning", "Commands are not confined, and audits work on a plain copy.", mend)
    elif sandbox.problem:
        yield check.found("warning", "Commands are confined, but audits work on a full copy, which is slower.", mend)
    else:
        yield check.found("ok", "Commands are confined, and audits work on a throw-away view.")
