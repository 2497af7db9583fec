"""Lets the file tools see what the role's shell sees, and no more."""

import errno
import os
import stat
from pathlib import Path

from workbench.core.text import one_line
from workbench.system import fs
from workbench.tools.base import ToolError
from workbench.workspace.sandboxing.world import Place, World
from workbench.workspace.snapshotting.trees import shown


class WorldFiles:
    """A FileAccess. `empty` is an empty host folder, which stands in for what exists only inside the sandbox."""

    def __init__(self, world: World, empty: Path) -> None:
        self._world, self._empty = world, empty

    def resolve_read(self, path: str) -> Path:
        place = self._find(path)
        if place.is_folder and not (place.hosts and os.path.isdir(place.hosts[0])):
            return self._empty
        if not place.hosts:
            return self._empty / "absent"
        if place.mount.kind == "read" and _only_roots_power_reads(place):
            raise ToolError(f"{one_line(path, 200)} belongs to another user, who keeps it private.", "denied")
        return Path(place.hosts[0])

    def resolve_write(self, path: str) -> Path:
        place = self._find(path)
        if place.mount.kind == "write":
            return Path(place.hosts[0])
        name = one_line(path, 200)
        if place.mount.kind == "overlay":
            raise ToolError(f"{name} can be written only by a shell command.", "denied")
        if place.path != os.path.normpath(self._absolute(path)):
            name += f" leads to {one_line(place.path, 200)}, which"
        temporary = self._world.environment.get("TMPDIR", "/tmp")
        mend = f"Write in the workspace ({self._world.folder}), or put scratch files in {temporary}."
        raise ToolError(f"{name} is outside the folders that this run may write. {mend}", "denied")

    def listdir(self, path: str) -> list[tuple[str, bool]]:
        folder = self._find(path)
        if not folder.is_folder:
            problem = errno.ENOENT if folder.mode is None else errno.ENOTDIR
            raise OSError(problem, os.strerror(problem), path)
        children = self._world.children(folder).items()
        return [(name, place.is_folder) for name, place in children if place.mount.kind != "hidden"]

    def locate(self, path: str) -> str | None:
        """As `Workplace.locate`."""
        try:
            if not path or b"\0" in os.fsencode(path):
                return None
            real = Path(self._world.find(self._absolute(path)).path)
        except (OSError, UnicodeEncodeError):
            return None
        inside = real.is_relative_to(self._world.folder)
        return shown((real.relative_to(self._world.folder) if inside else real).as_posix())

    def _absolute(self, path: str) -> str:
        if path == "~" or path.startswith(("~/", f"~{os.sep}")):
            path = self._world.environment["HOME"] + path[1:]
        return os.path.join(self._world.folder, path)

    def _find(self, path: str) -> Place:
        try:
            if b"\0" in os.fsencode(path):
                raise ToolError("A path cannot hold a NUL character.", "invalid")
        except UnicodeEncodeError:
            raise ToolError("The path holds a character that no file name can.", "invalid") from None
        place = self._world.find(self._absolute(path))
        if place.mount.kind == "hidden":
            raise ToolError(f"{one_line(path, 200)} is hidden: it may hold credentials or private data.", "denied")
        if place.mount.kind == "system":
            raise ToolError(f"The file tools do not work in {place.mount.target}. Use the shell.", "denied")
        return place


def _only_roots_power_reads(place: Place) -> bool:
    """A root worker has that power, but the shell in its sandbox does not."""
    if not fs.is_root() or place.mode is None:
        return False
    host = Path(place.hosts[0])
    for step in (host, *host.parents):
        if step.is_relative_to(place.mount.layers[0]):
            status, needed = step.stat(), stat.S_IROTH if step == host else stat.S_IXOTH
            if status.st_uid != 0 and not status.st_mode & needed:
                return True
    return False
