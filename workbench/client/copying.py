"""Work in a copy: the run gets a folder of its own, and the person's stays as it is."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from workbench.core.config import RunConfig
from workbench.core.errors import BadInput
from workbench.store.home import Home


def in_a_copy(
    config: RunConfig, into: str | Path | None, home: Home, progress: Callable[[int, int], None] | None
) -> tuple[RunConfig, list[str]]:
    """The configuration for a run in the copy, and what could not come along."""
    from workbench.workspace.copies import copy_workspace

    source = Path(config.workspace)
    beside = (source.with_name(f"{source.name}-copy{f'-{number}' if number > 1 else ''}") for number in count(1))
    target = Path(into).expanduser().resolve() if into else next(path for path in beside if not path.exists())
    if target.is_relative_to(home.root) or home.root.is_relative_to(target) or target == Path.home().resolve():
        raise BadInput(f"{target} cannot hold the copy. Choose a new or empty folder of its own.")
    notes = copy_workspace(source, target, progress=progress)
    # An activated virtualenv, for one, must be the copy's own.
    environment = {name: _moved(value, str(source), str(target)) for name, value in config.environment.items()}
    return config.model_copy(
        update={"workspace": str(target), "copy_of": str(source), "environment": environment}
    ), notes


def _moved(value: str, source: str, target: str) -> str:
    parts = value.split(":")
    return ":".join(target + part[len(source) :] if f"{part}/".startswith(f"{source}/") else part for part in parts)
