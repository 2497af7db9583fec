"""A task's files: those that the agent starts with, and those that it must not see. Everything here blocks."""

import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from workbench.core.errors import BadInput
from workbench.evaluate.experiments.dockerfile import Copy
from workbench.evaluate.experiments.tasks import Task, bundled_tasks
from workbench.resources import resource
from workbench.store.input_files import MB, read_text
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.sandboxing.toolchain import within

_PROGRAMS = tuple(Path(folder).resolve() for folder in ("/bin", "/usr/bin", "/usr/local/bin", f"{sys.base_prefix}/bin"))


def lay_out(task: Task, workspace: Path) -> None:
    """Makes the workspace anew, as the Dockerfile's copies would."""
    remove_tree(workspace)
    workspace.mkdir(parents=True)
    for copy in task.copies:
        target = workspace / os.path.relpath(copy.target, task.workdir)
        for source, name in _copied(task, copy):
            into_folder = copy.target.endswith("/") or target.is_dir()
            to = target / name if name else target / source.name if into_folder else target
            if not to.parent.resolve().is_relative_to(workspace):
                raise BadInput(f"The task {task.name} copies {source.name} through a link that leaves {task.workdir}.")
            to.parent.mkdir(parents=True, exist_ok=True)
            is_folder = source.is_dir() and not source.is_symlink()
            if to.is_symlink() or not is_folder:
                remove_tree(to)
            if is_folder:
                to.mkdir(exist_ok=True)
            elif source.is_symlink():
                to.symlink_to(os.readlink(source))
            elif source.is_file():
                shutil.copyfile(source, to)
                to.chmod((copy.mode or source.stat().st_mode & 0o777) | 0o600)  # an installed task may be read-only


def digest(task: Task) -> str:
    """Of all that a trial depends on. Raises BadInput for a copy whose source is missing."""
    found = hashlib.sha256()
    try:
        for copy in task.copies:
            _sources(task, copy)
        for name in ("task.toml", "instruction.md", "environment", "tests"):
            for path in (task.folder / name, *_below(task.folder / name)):
                if "__pycache__" not in path.parts and path.is_file():
                    with path.open("rb") as file:
                        found.update(
                            bytes(path.relative_to(task.folder)) + hashlib.file_digest(file, "sha256").digest()
                        )
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from error
    return found.hexdigest()[:32]


def to_hide(task: Task) -> list[Path]:
    """Its folder, wherever its links lead, its fellow tasks, and the history that holds them all."""
    hidden = [task.folder]
    fellows = (each for each in task.folder.parent.glob("*/") if not each.name.startswith(".git"))
    if all(os.path.exists(each / "task.toml") for each in fellows):  # else it may hold tools, such as a .venv
        hidden.append(task.folder.parent)
    if task.folder.is_relative_to(bundled_tasks().resolve()):
        hidden.append(resource("demo"))  # the scripted model's lines solve them
    for name in ("tests", "solution"):
        hidden += [path.resolve() for path in (task.folder / name, *_below(task.folder / name)) if path.is_symlink()]
    for git in (folder / ".git" for folder in task.folder.parents):
        if git.is_dir():
            hidden.append(git)
        with suppress(OSError, ValueError):  # a linked worktree or a submodule names its repository
            own = (git.parent / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()).resolve()
            hidden.append(own.parent.parent if own.parent.name == "worktrees" else own)
    # A link to a program gives nothing away, and the agent needs that too.
    return [path for path in hidden if path == task.folder or not (path == path.parent or within(path, *_PROGRAMS))]


def _sources(task: Task, copy: Copy) -> list[Path]:
    context, found = (task.folder / "environment").resolve(), list[Path]()
    for source in copy.sources:
        glob = os.path.normpath(source.lstrip("/") or ".")
        matches = [context] if glob == "." else sorted(context.glob(glob.replace("**", "*")))
        if not matches or not all(path.exists() and path.resolve().is_relative_to(context) for path in matches):
            raise BadInput(f"The task {task.name} copies {source}, which is not in {context}.")
        found += matches
    return found


def _copied(task: Task, copy: Copy) -> Iterator[tuple[Path, Path | None]]:
    """Each entry, with its name in the folder that is copied, if it comes with one."""
    context = (task.folder / "environment").resolve()
    ignore = context / ".dockerignore"
    lines = read_text(ignore, MB).splitlines() if ignore.is_file() else []
    # Docker's patterns are git's, but all begin at the top.
    patterns = [(line.startswith("!"), os.path.normpath(line.strip("!/ "))) for line in lines if line.strip("!/ ")]
    ignored = GitIgnoreSpec.from_lines(f"{'!' * keeps}/{glob}" for keeps, glob in patterns if glob[0] != "#")
    if task.folder.is_relative_to(bundled_tasks().resolve()):
        ignored += GitIgnoreSpec.from_lines(["__pycache__"])  # pip compiles every .py that it installs
    for source in _sources(task, copy):
        for path in _below(source) if source.is_dir() else [source]:
            if not ignored.match_file(path.relative_to(context)):
                yield path, path.relative_to(source) if path != source else None


def _below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        yield path
        if stat.S_ISDIR(path.lstat().st_mode):
            yield from _below(path)
