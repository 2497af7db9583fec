"""The variables of a task's commands."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from workbench.evaluate.experiments.tasks import Task, bundled_tasks, read_tasks
from workbench.system import itself
from workbench.workspace.environment import recordable

_TEMPLATE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")


def tasks_here(folder: str | Path, only: tuple[str, ...], environ: Mapping[str, str]) -> list[Task]:
    return read_tasks(folder, only, _path(environ))


def obstacle(task: Task, environ: Mapping[str, str]) -> str:
    """Why the task cannot run here, if it cannot. A task is somebody else's code, so it gets none of our secrets."""
    known = recordable(environ)
    for value in (*task.variables.values(), *task.verifier_variables.values(), *task.solution_variables.values()):
        if (asked := _TEMPLATE.fullmatch(value)) and asked[2] is None and asked[1] not in known:
            why = (
                "is a secret, which no task is given here. Run it with Harbor" if asked[1] in environ else "is not set"
            )
            return f"It needs the variable {asked[1]}, which {why}."
    return task.needs_image


def variables(task: Task, environ: Mapping[str, str], more: Mapping[str, str] | None = None) -> dict[str, str]:
    known, path = recordable(environ), _path(environ)
    if task.folder.is_relative_to(bundled_tasks().resolve()):  # the machine's own Python may be too old for them
        path = os.pathsep.join([itself.python_folder(), path])
    return {"PATH": path} | {
        name: known.get(asked[1], asked[2] or "") if (asked := _TEMPLATE.fullmatch(value)) else value
        for name, value in {**task.variables, **(more or {})}.items()
    }


def _path(environ: Mapping[str, str]) -> str:
    """Our own Python comes last, for a machine that has no `python`."""
    return os.pathsep.join([environ.get("PATH", os.defpath), itself.python_folder()])
