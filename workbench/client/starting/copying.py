"""A folder of its own for a run: a copy to work in, or a fork's."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

from workbench.core.config import RunConfig
from workbench.core.errors import BadInput
from workbench.store.home import Home
from workbench.store.input_files import typed_path

Progress = Callable[[int, int], None]  # done, and in all; it may raise to call the work off


def in_a_copy(
    config: RunConfig, into: str | Path | None, home: Home, progress: Progress | None
) -> tuple[RunConfig, list[str]]:
    """The configuration for a run in the copy, and what could not come along."""
    from workbench.workspace.copying.copies import copy_workspace

    target = new_folder(config, into, home, "copy")
    return moved_to(config, target), copy_workspace(Path(config.workspace), target, progress=progress)


def new_folder(config: RunConfig, into: str | Path | None, home: Home, word: str) -> Path:
    """`into`, or a free name beside the person's folder."""
    source = Path(config.project)
    beside = (source.with_name(f"{source.name}-{word}{f'-{number}' if number > 1 else ''}") for number in count(1))
    try:
        target = typed_path(into).resolve() if into else next(path for path in beside if not path.exists())
        str(target).encode()
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(f"{str(into)!r} cannot hold the {word}: {error}") from error
    taken = (home.root, *map(Path, (config.workspace, config.project, *config.former)))
    if other := next((each for each in taken if target.is_relative_to(each) or each.is_relative_to(target)), None):
        raise BadInput(f"{target} overlaps {other}. Choose a new or empty folder of its own for the {word}.")
    if target == Path.home().resolve():
        raise BadInput(f"{target} cannot hold the {word}. Choose a new or empty folder of its own.")
    return target


def moved_to(config: RunConfig, target: Path) -> RunConfig:
    # An activated virtualenv, for one, must be the copy's own.
    environment = {name: _moved(value, config.workspace, str(target)) for name, value in config.environment.items()}
    return config.model_copy(update={"workspace": str(target), "copy_of": config.project, "environment": environment})


def _moved(value: str, source: str, target: str) -> str:
    return os.pathsep.join(moved_path(part, source, target) for part in value.split(os.pathsep))


def moved_path(path: str, source: str, target: str) -> str:
    return target + path[len(source) :] if f"{path}{os.sep}".startswith(f"{source}{os.sep}") else path
