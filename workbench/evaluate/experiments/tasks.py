"""Reads tasks in Harbor's format. Everything here blocks."""

import fnmatch
import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from workbench.core.calling.schema import why
from workbench.core.commands import message
from workbench.core.errors import BadInput
from workbench.core.inputs.typed import ANY_CASE, Seconds
from workbench.evaluate.experiments.dockerfile import Copy, NeedsImage, Recipe, read_dockerfile
from workbench.resources import resource
from workbench.store.input_files import MB, read_text, read_toml, typed_path

_DEEPEST = 3
_CANARY = re.compile(r"\A(?:\s*+(?=.*canary)(?:<!--.*-->[ \t]*+|#.*+)\n)++", re.IGNORECASE)
_COMPOSE = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_SYSTEM = re.compile(r"/(?:$|(?:bin|sbin|lib\w*|etc|proc|dev|sys|run|tmp|var|logs|tests|solution|usr(?!/src/))(?:/|$))")


class _Phase(BaseModel):
    """Any of the tables of task.toml, as far as we read them."""

    timeout_sec: Annotated[Seconds, Field(gt=0)] | None = None
    env: dict[str, str] = Field(default_factory=dict)
    network_mode: Annotated[Literal["public", "no-network", "allowlist"] | None, ANY_CASE] = None
    allow_internet: bool | None = None
    workdir: str | None = None
    docker_image: str | None = None
    os: Annotated[str, ANY_CASE] = "linux"
    gpus: int | None = None
    tpu: object = None
    mcp_servers: object = None
    skills_dir: object = None
    healthcheck: object = None
    user: object = None
    environment: object = None
    environment_mode: Annotated[Literal["shared", "separate"] | None, ANY_CASE] = None
    collect: object = None


class _Config(BaseModel):
    agent: _Phase = _Phase()
    verifier: _Phase = _Phase()
    environment: _Phase = _Phase()
    solution: _Phase = _Phase()
    steps: object = None


@dataclass(frozen=True)
class Task:
    name: str  # its folder's
    folder: Path
    instruction: str = ""
    needs_image: str = ""  # why only Harbor can run it; empty if our sandbox can
    workdir: str = "/app"
    copies: tuple[Copy, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)  # a value may be ${NAME} or ${NAME:-default}
    verifier_variables: dict[str, str] = field(default_factory=dict)
    solution_variables: dict[str, str] = field(default_factory=dict)
    agent_seconds: float | None = None
    verifier_seconds: float = 600
    network: bool = True
    verifier_network: bool = True


def bundled_tasks() -> Path:
    return resource("tasks")


def read_tasks(folder: str | Path, only: Sequence[str] = (), path: str = os.defpath) -> list[Task]:
    """A folder of tasks, or one task. `only` holds globs of names, and `path` is what $PATH means in a Dockerfile."""
    if not str(folder).strip():
        raise BadInput("Choose a folder of tasks.")
    try:
        root = typed_path(folder).resolve(strict=True)
        found = {each.relative_to(root).as_posix() if each != root else root.name: each for each in _folders(root)}
        "".join([str(root), *found]).encode()
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(f"Cannot read tasks in {folder}: {getattr(error, 'strerror', None) or error}.") from error
    if not found:
        raise BadInput(f"There is no task in {root}. A task is a folder with task.toml, instruction.md and tests/.")
    for glob in only:
        if not fnmatch.filter(found, glob):
            raise BadInput(f"No task in {root} matches {glob!r}. It has {', '.join(list(found)[:12])}.")
    chosen = [name for name in found if not only or any(fnmatch.fnmatch(name, glob) for glob in only)]
    return [replace(read_task(found[name].resolve(), path), name=name) for name in chosen]


def read_task(folder: Path, path: str = os.defpath) -> Task:
    """Raises BadInput, naming the file, for a task that is broken."""
    config = _config(folder / "task.toml")
    try:
        recipe = _recipe(folder, config, path)
        workdir = _workdir(config, recipe)
    except NeedsImage as reason:
        return Task(folder.name, folder, needs_image=f"It needs a container image, since {reason}. Run it with Harbor.")
    if not (folder / "tests" / "test.sh").is_file():
        raise BadInput(f"{folder / 'tests' / 'test.sh'} is missing, so nothing could judge the task.")
    instruction = _CANARY.sub("", read_text(folder / "instruction.md", MB))
    base = config.environment.network_mode or ("no-network" if config.environment.allow_internet is False else "public")
    return Task(
        name=folder.name,
        folder=folder,
        instruction=message(instruction, f"instruction in {folder / 'instruction.md'}"),
        workdir=workdir,
        copies=tuple(recipe.copies),
        variables=recipe.variables | config.environment.env,
        verifier_variables=config.verifier.env,
        solution_variables=config.solution.env,
        agent_seconds=config.agent.timeout_sec,
        verifier_seconds=config.verifier.timeout_sec or 600,
        network=(config.agent.network_mode or base) == "public",
        verifier_network=(config.verifier.network_mode or base) == "public",
    )


def _folders(folder: Path, depth: int = 0) -> list[Path]:
    if os.path.lexists(folder / "task.toml"):
        return [folder]
    inside = sorted(folder.iterdir()) if depth < _DEEPEST and (not depth or os.access(folder, os.R_OK)) else []
    return [task for each in inside if each.name[0] != "." and each.is_dir() for task in _folders(each, depth + 1)]


def _config(file: Path) -> _Config:
    try:
        return _Config.model_validate(read_toml(file, MB))
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"{file}: {'.'.join(map(str, first['loc']))}: {why(first)}.") from error


def _recipe(folder: Path, config: _Config, path: str) -> Recipe:
    place, phases = config.environment, (config.environment, config.agent, config.verifier)
    reasons = {
        f"it names the image {place.docker_image}": place.docker_image,
        "it has a compose file": any((folder / "environment" / name).exists() for name in _COMPOSE),
        "it has several steps": config.steps,
        f"it runs on {place.os}": place.os != "linux",
        "it asks for a GPU or TPU": place.gpus or place.tpu,
        "it brings servers, skills or a health check": place.mcp_servers or place.skills_dir or place.healthcheck,
        "it allows only some hosts": any(phase.network_mode == "allowlist" for phase in phases),
        "it names a user": any(phase.user not in (None, "root", 0) for phase in phases),
        "its verifier has a container of its own": config.verifier.environment is not None
        or config.verifier.environment_mode == "separate"
        or config.verifier.collect,
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        raise NeedsImage(reason)
    file = folder / "environment" / "Dockerfile"
    if not os.path.lexists(file):
        return Recipe(copies=[Copy((".",), f"{place.workdir or '/app'}/")] if file.parent.is_dir() else [])
    try:
        return read_dockerfile(read_text(file, MB), {"PATH": path})
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} cannot be read: {error}.") from error


def _workdir(config: _Config, recipe: Recipe) -> str:
    workdir = "/" + posixpath.normpath(config.environment.workdir or recipe.workdir or "/app").lstrip("/")
    if _SYSTEM.match(workdir) or "\0" in workdir or {".", ".."} & set(workdir.split("/")):
        raise NeedsImage(f"it works in {workdir}")
    for copy in recipe.copies:
        if not PurePosixPath(posixpath.normpath(copy.target)).is_relative_to(workdir):
            raise NeedsImage(f"it copies files to {copy.target}, outside {workdir}")
    return workdir
