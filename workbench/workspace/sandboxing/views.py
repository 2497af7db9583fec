"""Throw-away views: a snapshot and the live rebuildable folders, where the workspace would be. Everything blocks."""

import hashlib
import os
from pathlib import Path

from workbench.api.workplace import View
from workbench.store.objects import ObjectStore
from workbench.workspace.copying.filecopy import copy_into
from workbench.workspace.copying.mirror import Mirror, restore
from workbench.workspace.copying.relocation import Move, relocate
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.sandboxing.layout import Layout
from workbench.workspace.sandboxing.toolchain import can_overlay
from workbench.workspace.sandboxing.world import Mount, World
from workbench.workspace.snapshotting.snapshots import Snapshotter


class Views:
    """Holds one named view and one for a check. They share a mirror, so only one may be in use at a time."""

    def __init__(self, layout: Layout, objects: ObjectStore, snapshots: Snapshotter, folder: Path) -> None:
        self._layout, self._objects, self._snapshots, self._folder = layout, objects, snapshots, folder
        self._workspace = layout.workspace
        self._mirror = Mirror(objects, folder / "mirror")
        self._mirrored: str | None = None
        self._named: View | None = None

    def named(self, view: View) -> World:
        fresh, self._named = view != self._named, None
        world = self._open(self._folder / "audit", view.tree, fresh)
        self._named = view
        return world

    def for_check(self, tree: str) -> World:
        return self._open(self._folder / "check", tree, fresh=True)

    def for_agent(self, own: Path, tree: str) -> World:
        """No check runs while an agent has its turn, so the mirror stays as it is."""
        return self._open(own, tree, fresh=True)

    def discard_check(self) -> None:
        remove_tree(self._folder / "check")

    def _open(self, own: Path, tree: str, fresh: bool) -> World:
        if self._layout.sandbox.level == "off":
            return self._layout.live()
        if fresh:
            remove_tree(own)
            own.mkdir(parents=True)
        # What has become a link since the last snapshot could lead anywhere.
        live = [self._workspace / path for path in self._snapshots.live_folders()]
        live = [path for path in live if os.path.realpath(path) == str(path) and (path.is_dir() or path.is_file())]
        if self._layout.sandbox.overlays:
            files = self._overlaid(own, tree, fresh, live)
        else:
            files = self._copied(own / "files", tree, fresh, live)
        around = World([Mount(Path("/"), "blank"), files[0]], self._workspace, {})
        return self._layout.view([files[0], *(mount for mount in files[1:] if _fits(around, mount))], own)

    def _overlaid(self, own: Path, tree: str, fresh: bool, live: list[Path]) -> list[Mount]:
        if fresh or tree != self._mirrored:
            self._mirrored = None
            self._mirror.sync(tree, self._snapshots.stamps())
            self._mirrored = tree
        files = [Mount.overlay(self._workspace, own / "files", self._mirror.folder)]
        for path in live:
            if path.is_dir() and os.access(path, os.R_OK | os.X_OK) and can_overlay(path, own):
                files.append(Mount.overlay(path, own / hashlib.sha256(bytes(path)).hexdigest()[:16], path))
            else:
                files.append(Mount.same(path, "read"))
        return files

    def _copied(self, copy: Path, tree: str, fresh: bool, live: list[Path]) -> list[Mount]:
        confined = self._layout.sandbox.level == "sandbox"
        # Tests do not write to these, and they are the largest.
        shared = [path for path in live if confined and (path.is_file() or (path / "pyvenv.cfg").is_file())]
        if fresh:
            restore(self._objects, tree, copy, self._snapshots.stamps())
            for path in live:
                if path not in shared:
                    copy_into(copy, path.relative_to(self._workspace), path)
            if not confined:
                relocate(Move(copy, self._workspace))
        return [Mount(self._workspace, "write", (copy,)), *(Mount.same(path, "read") for path in shared)]


def _fits(world: World, mount: Mount) -> bool:
    """An older snapshot, or the auditor, may have put something else where a live folder belongs."""
    try:
        for step in (mount.target, *mount.target.parents):
            place = world.find(step)
            wrong_kind = place.mode is not None and place.is_folder != step.is_dir()
            if place.path != str(step) or wrong_kind:
                return False
            if step == world.folder:
                break
    except OSError:
        return False
    return True
