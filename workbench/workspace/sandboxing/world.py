"""The files and variables that a role sees. The sandbox is built from it and the file tools walk it, so they agree."""

import errno
import os
import stat
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.system import paths

_MOST_LINKS = 40

Kind = Literal[
    "read",
    "write",
    "overlay",  # writes go to the first layer
    "hidden",  # something private lies here, and an empty stand-in is shown
    "blank",  # an empty folder that only holds other mounts
    "link",  # one of the machine's, made again in a blank folder
    "system",  # /proc and /dev, which each command has for itself
]


@dataclass(frozen=True)
class Mount:
    target: Path
    kind: Kind
    layers: tuple[Path, ...] = ()  # host paths, the top one first
    work: Path | None = None  # an overlay's work folder

    @classmethod
    def same(cls, path: Path, kind: Kind) -> "Mount":
        return cls(path, kind, (path,))

    @classmethod
    def overlay(cls, target: Path, folder: Path, *lower: Path) -> "Mount":
        """Keeps what is written in `folder`, whose parent must exist."""
        upper, work = folder / "upper", folder / "work"
        if not upper.is_dir():
            for made in (folder, work, upper):
                made.mkdir(exist_ok=True)
            upper.chmod(stat.S_IMODE(lower[0].stat().st_mode) | 0o700)  # the overlay's root takes this mode
        return cls(target, "overlay", (upper, *lower), work)


class Place(NamedTuple):
    path: str  # as the role names it
    mount: Mount
    hosts: tuple[str, ...]  # where it is, or would be, on the host; several for a folder of an overlay
    mode: int | None  # None: it does not exist

    @property
    def is_folder(self) -> bool:
        return self.mode is not None and stat.S_ISDIR(self.mode)


class World:
    def __init__(self, mounts: Iterable[Mount], folder: Path, environment: Mapping[str, str]) -> None:
        """Of two mounts on one target, the later counts."""
        self.folder, self.environment = folder, environment
        self._at = {str(mount.target): mount for mount in mounts}
        self.mounts = sorted(self._at.values(), key=lambda mount: len(mount.target.parts))
        self._leading: dict[str, set[str]] = {}  # the names in a folder that lead to a mount
        for path in self._at:
            while os.sep in path and path != os.sep:
                above, _, name = path.rpartition(os.sep)
                self._leading.setdefault(path := above or os.sep, set()).add(name)

    def adding(self, mounts: Iterable[Mount]) -> "World":
        return World((*self.mounts, *mounts), self.folder, self.environment)

    def find(self, path: str | Path) -> Place:
        """Follows links one step at a time, as the kernel would inside the sandbox."""
        if paths.DRIVES:
            return self._find_on_drives(path)
        trail = [self._enter("/")]
        ahead, links = os.path.join(self.folder, path).split("/")[::-1], 0
        while ahead:
            name = ahead.pop()
            if name == "..":
                del trail[max(len(trail) - 1, 1) :]
            elif name not in ("", "."):
                place = self._step(trail[-1], paths.as_stored(trail[-1].hosts, name))
                if place.mode is None or not stat.S_ISLNK(place.mode):
                    trail.append(place)
                    continue
                if (links := links + 1) > _MOST_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
                target = os.readlink(place.hosts[0])
                if target.startswith("/"):
                    del trail[1:]
                ahead += target.split("/")[::-1]
        return trail[-1]

    def children(self, folder: Place) -> dict[str, Place]:
        names = set(self._leading.get(folder.path, ()))
        for host in folder.hosts:
            if not names or os.path.lexists(host):
                names.update(os.listdir(host))
        places = {name: self._step(folder, name) for name in sorted(names)}
        return {name: place for name, place in places.items() if place.mode is not None}

    def _find_on_drives(self, path: str | Path) -> Place:
        """Windows has no sandbox to agree with, so it can say itself where junctions and short names lead."""
        named = paths.from_bash(self.folder, path)
        if not paths.is_plain(named, {mount.target.drive for mount in self.mounts}):
            return Place(str(named), Mount(named, "system"), (), None)
        mount, host = self._around(named)
        if mount.layers and mount.kind != "hidden":
            real, top = Path(os.path.realpath(host)), mount.layers[0]
            named = mount.target / real.relative_to(top) if real.is_relative_to(top) else real
        else:
            named = Path(os.path.realpath(named))
        mount, host = self._around(named)
        if not mount.layers:
            return Place(str(named), mount, (), stat.S_IFDIR if named == mount.target else None)
        return Place(str(named), mount, (str(host),), _mode(str(host)))

    def _around(self, path: Path) -> tuple[Mount, Path]:
        """The innermost mount, and the path on the host. The root stands for every drive."""
        for mount in reversed(self.mounts[1:]):
            if path.is_relative_to(mount.target):
                return mount, mount.layers[0] / path.relative_to(mount.target) if mount.layers else path
        return self.mounts[0], path

    def _enter(self, path: str) -> Place:
        mount = self._at[path]
        hosts = tuple(map(str, mount.layers))
        return Place(path, mount, hosts, _mode(hosts[0]) if hosts else stat.S_IFDIR)

    def _step(self, parent: Place, name: str) -> Place:
        path = os.path.join(parent.path, name)
        if path in self._at:
            return self._enter(path)
        hosts = tuple(os.path.join(host, name) for host in parent.hosts)
        if parent.mount.kind == "overlay":
            hosts = _merged(hosts)
        mode = _mode(hosts[0]) if hosts else None
        if mode is None and path in self._leading:
            mode = stat.S_IFDIR
        return Place(path, parent.mount, hosts, mode)


def _mode(host: str) -> int | None:
    try:
        return os.lstat(host).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None


def _merged(layers: tuple[str, ...]) -> tuple[str, ...]:
    """The layers that an overlay shows of one name: a file hides all below it, and folders merge."""
    shown: list[str] = []
    for layer in layers:
        mode = _mode(layer)
        if mode is None:
            continue
        if not stat.S_ISDIR(mode):
            return tuple(shown) if shown or _is_deleted(layer, mode) else (layer,)
        shown.append(layer)
        if _is_opaque(layer):
            break
    return tuple(shown)


def _is_deleted(layer: str, mode: int) -> bool:
    return sys.platform == "linux" and stat.S_ISCHR(mode) and os.lstat(layer).st_rdev == 0


def _is_opaque(folder: str) -> bool:
    try:
        return sys.platform == "linux" and os.getxattr(folder, "user.overlay.opaque") == b"y"
    except OSError:
        return False
