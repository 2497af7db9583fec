"""What a project's tools need inside the sandbox: caches to write, and programs in folders that it replaces."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from workbench.workspace.pointers import GITDIR, read_pointer
from workbench.workspace.sandboxing.world import Mount

REPLACED = (Path("/tmp"), Path("/var/tmp"), Path("/run"))
_SYSTEM = ("/run/current-system", "/run/booted-system", "/run/opengl-driver", "/run/wrappers")  # NixOS lives here
_OWN_CACHES = Path("/run/workbench")
_MOVED = "moved"  # the folder of the caches that cannot stay at their usual paths


class Cache(NamedTuple):
    variable: str
    usual: str  # in the home folder
    installed: tuple[str, ...] = ()  # what stays visible when the cache has to start empty


_CACHES = (
    Cache("XDG_CACHE_HOME", ".cache", ("ms-playwright", "puppeteer", "Cypress", "pypoetry", "node")),
    Cache("CARGO_HOME", ".cargo", ("config.toml", "config")),
    Cache("npm_config_cache", ".npm"),
    Cache("GOPATH", "go"),
    Cache("GRADLE_USER_HOME", ".gradle", ("gradle.properties", "init.d")),
    Cache("", ".m2"),
    Cache("NUGET_PACKAGES", ".nuget/packages"),
    Cache("BUN_INSTALL_CACHE_DIR", ".bun/install/cache"),
    Cache("YARN_GLOBAL_FOLDER", ".yarn/berry"),
    Cache("PNPM_HOME", ".local/share/pnpm"),
    *(Cache(name, "") for name in ("PIP_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR")),
)


def caches(
    environment: Mapping[str, str], own: Path, inherited: Path | None, *, overlays: bool, skip: tuple[Path, ...]
) -> tuple[list[Mount], dict[str, str]]:
    """Mounts and variables that send writes to `own`, on top of the `inherited` caches and the person's."""
    mounts, variables, moved = [], {}, {}

    def below(name: str) -> list[Path]:
        return [inherited / name / "upper"] if inherited and (inherited / name / "upper").is_dir() else []

    own.mkdir(exist_ok=True)
    for cache in _CACHES:
        if not cache.usual and cache.variable not in environment:
            continue
        real = Path(os.path.realpath(environment.get(cache.variable) or f"{environment['HOME']}/{cache.usual}"))
        if within(real, *skip) or not os.path.isabs(environment.get(cache.variable) or "/"):
            continue
        name = cache.variable.lower() or cache.usual
        if overlays and os.path.isdir(real) and real not in REPLACED and can_overlay(real, own):
            mounts.append(Mount.overlay(real, own / name, *below(name), real))
        elif cache.variable:
            variables[cache.variable], moved[name] = f"{_OWN_CACHES}/{name}", (real, cache)
    # These share one mount, since each would cost every command a millisecond.
    if moved and overlays and (lower := below(_MOVED)):
        mounts.append(Mount.overlay(_OWN_CACHES, own / _MOVED, *lower))
    elif moved:
        mounts.append(Mount(_OWN_CACHES, "write", (_started(own / _MOVED / "upper", moved),)))
    return mounts, variables


def _started(folder: Path, moved: Mapping[str, tuple[Path, Cache]]) -> Path:
    """It is filled only while it is new, as a command may put links into it."""
    if not folder.is_dir():
        (folder.parent / "work").mkdir(parents=True, exist_ok=True)
        folder.mkdir()
        for name, (real, cache) in moved.items():
            (folder / name).mkdir()
            for kept in cache.installed:
                if os.path.exists(real / kept):
                    (folder / name / kept).symlink_to(real / kept)
    return folder


def can_overlay(folder: Path, upper: Path) -> bool:
    """The kernel refuses a lower layer that holds a mount point, or the upper layer."""
    table = Path("/proc/self/mounts").read_bytes()
    points = (re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), row.split()[1]) for row in table.splitlines())
    return not within(upper, folder) and not any(point.startswith(bytes(folder) + b"/") for point in points)


def programs(environment: Mapping[str, str], workspace: Path) -> tuple[set[Path], dict[str, str]]:
    """What must stay readable in the replaced folders, and the variables that name it through a link there."""
    needed = {Path(path) for path in _SYSTEM if os.path.exists(path)}
    needed |= {Path(os.path.realpath("/etc/resolv.conf")), *_git_folders(workspace)}
    variables = {}
    for name, value in environment.items():
        parts = value.split(os.pathsep)
        for index, part in enumerate(parts):
            if not part.startswith("/") or within(Path(part), workspace):
                continue
            real = Path(os.path.realpath(part))
            if within(Path(part), *REPLACED):
                parts[index] = str(real)
            if within(real, *REPLACED[:2]) or name in ("PATH", "HOME"):
                installation = any(os.path.isdir(real.parent / beside) for beside in ("lib", "libexec", "versions"))
                needed |= {real, real.parent} if name == "PATH" and installation else {real}
        if os.pathsep.join(parts) != value:
            variables[name] = os.pathsep.join(parts)
    found = {path for path in needed if os.path.isdir(path) or os.path.isfile(path)}
    return {path for path in found if within(path, *REPLACED) and path not in REPLACED}, variables


def _git_folders(workspace: Path) -> list[Path]:
    """The repository of a linked worktree. It must point back, since the executor can write the pointer."""
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        own = (workspace / read_pointer(workspace / ".git", GITDIR)).resolve()
        if own.parent.name == "worktrees" and (own / read_pointer(own / "gitdir")).resolve() == workspace / ".git":
            return [own.parent.parent]
    return []


def within(path: Path, *folders: Path) -> bool:
    """As `is_relative_to`, which is too slow for the hundreds of questions behind each command."""
    parts = path.parts
    return any(parts[: len(folder.parts)] == folder.parts for folder in folders)
