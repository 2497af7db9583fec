"""Decides what each role sees and may write. Everything here blocks."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from workbench.core.config import RunConfig
from workbench.system import fs, paths, shell
from workbench.workspace.environment import blank_secrets
from workbench.workspace.sandboxing import mapping, private, toolchain
from workbench.workspace.sandboxing.sandbox import Sandbox
from workbench.workspace.sandboxing.toolchain import REPLACED, within
from workbench.workspace.sandboxing.world import Mount, World

# Nobody is there to answer a prompt, quit a pager or close an editor.
_UNATTENDED = {
    **dict.fromkeys(("PAGER", "GIT_PAGER", "MANPAGER"), "cat"),
    **dict.fromkeys(("EDITOR", "VISUAL", "GIT_EDITOR"), "true"),
    "GIT_TERMINAL_PROMPT": "0",
    "DEBIAN_FRONTEND": "noninteractive",
    "PYTHONUNBUFFERED": "1",
    "TERM": "dumb",
}
_LARGEST_SETTINGS = 1 << 18
_blank_secrets = lru_cache(32)(blank_secrets)  # the same few files, before every command
_ROOT = Path("/")
_SYSTEM = (Mount(Path("/proc"), "system"), Mount(Path("/dev"), "system"))


class Layout:
    def __init__(self, config: RunConfig, home: Path, scratch: Path, sandbox: Sandbox) -> None:
        self.sandbox, self.workspace, self.scratch = sandbox, Path(config.workspace), scratch
        self._workdir = Path(config.workdir)
        self._private = (home, *map(Path, config.sandbox.hidden))
        self._writable = tuple(map(Path, config.sandbox.writable))
        defaults = shell.basic_environment() | {"HOME": fs.account_home()}
        self._environment = defaults | config.environment | _UNATTENDED
        self.empty_folder, self._empty_file = scratch / "empty", scratch / "nothing"
        self.empty_folder.mkdir(0o700, exist_ok=True)
        self._empty_file.touch(0o600)
        self._empty_file.write_bytes(b"")

    def live(self) -> World:
        """The whole machine. Only the file tools keep out of its private places."""
        return self._guarded(World([Mount.same(_ROOT, "write"), *_SYSTEM], self.workspace, self._environment))

    def outside(self) -> World:
        """For a command that the person let out of the sandbox. No run records the agent's socket, which moves."""
        agent = {name: os.environ[name] for name in ("SSH_AUTH_SOCK",) if name in os.environ}
        return World([Mount.same(_ROOT, "write")], self.workspace, self._environment | agent)

    def executor(self, own_caches: Path | None = None) -> World:
        """A command that runs beside others needs `own_caches`, since two overlays cannot share their writes."""
        if self.sandbox.level == "off":
            return self.live()
        files = [Mount.same(folder, "write") for folder in (*self._extra(), self.workspace)]
        if self.sandbox.level == "copy":
            return self._unconfined(files, self.workspace, self.scratch)
        caches = own_caches if own_caches and self.sandbox.overlays else self.scratch / "cache"
        return self._confined(files, self.scratch, caches, skip=(self.workspace, *self._writable))

    def view(self, files: Sequence[Mount], own: Path) -> World:
        """`files` stand in for the workspace, and all else that is written goes to `own`."""
        if self.sandbox.level == "copy":
            copy = files[0].layers[0]
            return self._unconfined([*files, Mount.same(copy, "write")], copy, own)
        extra = [Mount.same(folder, "read") for folder in self._extra() if not within(folder, self.workspace)]
        return self._confined([*extra, *files], own, own / "cache", skip=(self.workspace,))

    def showing(self, world: World, readable: Sequence[Path], writable: Path, own: Path) -> World:
        """For an agent program: its installation and its settings, even if they lie in a place that is hidden."""
        if self.sandbox.level != "sandbox":
            return world
        real = {Path(os.path.realpath(path)) for path in readable if path.exists()}
        unseen = {p for p in real if not within(p, self.workspace) and str(p) not in world.find(p).hosts}
        shown = [Mount.same(path, "read") for path in unseen if not within(path, *(unseen - {path}))]
        mounts = [*shown, Mount.same(writable, "write")]
        frames = [frame for frame in _frames(mounts, own) if str(frame.target) not in world.find(frame.target).hosts]
        return self._guarded(World([*frames, *world.mounts, *mounts], world.folder, world.environment)).adding(mounts)

    def _extra(self) -> list[Path]:
        # One that has become a link leads somewhere that the person did not choose.
        return [folder for folder in self._writable if folder.is_dir() and folder.resolve() == folder]

    def _unconfined(self, files: Sequence[Mount], folder: Path, own: Path) -> World:
        temporary = _made(own / "tmp")
        environment = {
            name: os.pathsep.join(_moved(part, self.workspace, folder) for part in value.split(os.pathsep))
            for name, value in self._environment.items()
        }
        mounts = [Mount.same(_ROOT, "read"), *_SYSTEM, Mount.same(temporary, "write"), *files]
        return self._guarded(World(mounts, folder, environment | shell.temporary_folder(temporary)))

    def _confined(self, files: Sequence[Mount], own: Path, caches: Path, skip: tuple[Path, ...]) -> World:
        environment = {
            name: value for name, value in self._environment.items() if name not in ("TMPDIR", "TMP", "TEMP")
        }
        needed, real_paths = toolchain.programs(environment, self.workspace)
        inherited = None if caches == self.scratch / "cache" else self.scratch / "cache"
        cached, moved = toolchain.caches(environment, caches, inherited, overlays=self.sandbox.overlays, skip=skip)
        credentials = private.credentials(self._environment)
        secret = (*self._private, *credentials)
        shown = [Mount.same(path, "read") for path in needed if not within(path, *skip, *secret, *(needed - {path}))]
        machine = [Mount.same(_ROOT, "read")]
        if self._workdir != self.workspace:
            machine = [*mapping.machine_around(self._workdir), mapping.logs(own)]
            files = mapping.moved(files, self.workspace, self._workdir)
        chosen = [*shown, *files, *(mount for mount in cached if not within(mount.target, *secret))]
        mounts = [
            *machine,
            *_SYSTEM,
            Mount(Path("/run"), "blank"),
            Mount(Path("/tmp"), "write", (_made(own / "tmp"),)),
            *(Mount(path, "write", (_made(own / "var-tmp"),)) for path in REPLACED[1:2] if _is_real_folder(path)),
            *_frames(chosen, own),
            *chosen,
        ]
        world = World(mounts, self._workdir, environment | real_paths | moved | {"TMPDIR": "/tmp"})
        sockets = [path for path in private.sockets() if not within(path, self.workspace, *self._writable)]
        return self._guarded(world, sockets, credentials)

    def _guarded(self, world: World, sockets: Sequence[Path] = (), credentials: set[Path] | None = None) -> World:
        credentials = private.credentials(self._environment) if credentials is None else credentials
        chosen = (self.workspace, *self._writable)
        secret = {*self._private, *sockets, *(credentials - set(chosen))}
        masks = [Mount(path, "hidden", () if path.is_dir() else (self._empty_file,)) for path in secret]
        if self.sandbox.level != "off":
            masks += self._blanked([path for path in private.settings(self._environment) if not within(path, *chosen)])
        for mask in sorted(masks, key=lambda mount: len(mount.target.parts)):
            with contextlib.suppress(PermissionError):  # then it is out of the role's reach too
                place = world.find(mask.target)
                # The private /tmp may hold something else of the same name, and a view holds a copy.
                shown = str(mask.target) in place.hosts or within(mask.target, self.workspace)
                if shown and place.mode is not None and place.path == str(mask.target):
                    world = world.adding([*self._pins(place.mount, mask.target), mask])
        return world

    def _pins(self, around: Mount, hidden: Path) -> list[Mount]:
        """A mount point cannot be renamed. Else moving a parent would bring the hidden place out from its mask."""
        if around.kind != "write" or around.layers != (around.target,):
            return []
        return [Mount.same(folder, "write") for folder in hidden.parents if around.target in folder.parents]

    def _blanked(self, files: Sequence[Path]) -> Iterator[Mount]:
        for file in files:
            try:
                with file.open("rb") as opened:
                    text = paths.decode(opened.read(_LARGEST_SETTINGS))
            except OSError:
                continue
            if (safe := _blank_secrets(text)) != text:
                data = paths.encode(safe)
                copy = _made(self.scratch / "settings") / hashlib.sha256(data).hexdigest()[:16]
                if not copy.exists() or copy.read_bytes() != data:
                    copy.touch(0o600)
                    copy.write_bytes(data)
                yield Mount(file, "read", (copy,))


def _frames(mounts: Sequence[Mount], own: Path) -> Iterator[Mount]:
    """Mounts for the folders on the way to one in /tmp, so that no command can put a link in their place.

    The nearest is read-only: a write beside the workspace should fail, not vanish into the private /tmp.
    """
    targets = [mount.target for mount in mounts]
    ways = {
        folder
        for target in targets
        for folder in target.parents
        if within(folder.parent, *REPLACED[:2]) and not within(folder, *targets)
    }
    nearest = ways & {target.parent for target in targets}
    for folder in ways:
        if within(folder, *nearest):
            yield Mount(folder, "blank")
        else:
            yield Mount(folder, "write", (_made(own / f"tmp-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"),))


def _moved(path: str, old: Path, new: Path) -> str:
    inside = os.path.normcase(f"{path}/").startswith(os.path.normcase(f"{old}/"))
    return f"{new}{path[len(str(old)) :]}" if inside else path


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _made(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    folder.chmod(0o700)  # a command that took these rights away would keep every later one from starting
    return folder
