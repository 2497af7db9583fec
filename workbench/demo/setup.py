"""Lays the demo's project out in a scratch folder."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from workbench.core.config import ModelChoice, Models, RunConfig
from workbench.core.money import Price
from workbench.core.policy.rules import Rule
from workbench.demo.model import INSTANT, PACED, script
from workbench.resources import resource
from workbench.system import itself
from workbench.workspace.environment import recordable


def demo_config(environ: Mapping[str, str], *, watched: bool) -> RunConfig:
    folder = Path(tempfile.mkdtemp(prefix="workbench-demo-")).resolve() / "tally"
    source = resource("demo", "project")
    for file in source.rglob("*"):
        if file.is_file() and file.suffix != ".pyc":  # bytes only: an installed copy may be read-only
            copy = folder / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    free = Price(input=Decimal(0), output=Decimal(0), cached=Decimal(0))
    model = ModelChoice(provider="scripted", name=PACED if watched else INSTANT, price=free)
    # Our own Python is the one that is sure to be there.
    path = os.pathsep.join([itself.python_folder(), environ.get("PATH", os.defpath)])
    return RunConfig(
        goal=script()["goal"],
        workspace=str(folder),
        models=Models(manager=model, executor=model, auditor=model),
        constraints=(script()["constraint"],),
        checks=(script()["check"],),
        protect=(script()["protect"],),
        rules=(Rule(effect="ask", pattern=script()["ask"]),) if watched else (),  # unwatched, nobody could answer
        environment=recordable(environ) | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
    )
