"""Shows a workspace at a path that this machine need not have, such as /app."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.workspace.sandboxing.world import Mount

LOGS, TESTS, SOLUTION = Path("/logs"), Path("/tests"), Path("/solution")


def machine_around(workdir: Path) -> Iterator[Mount]:
    """The machine, read-only. Nothing can be made in that, so the folders on the way are built anew, entry by entry."""
    taken = {workdir, *workdir.parents, LOGS, TESTS, SOLUTION}
    for folder in workdir.parents:
        yield Mount(folder, "blank")
        real = os.path.realpath(folder) == str(folder) and os.access(folder, os.R_OK | os.X_OK) and folder.is_dir()
        for entry in sorted(set(folder.iterdir()) - taken) if real else ():
            if os.path.islink(entry):  # bound, it would show its target without the masks on that
                yield Mount.same(entry, "link")
            elif os.path.isdir(entry) or os.path.isfile(entry):
                yield Mount.same(entry, "read")


def moved(mounts: Sequence[Mount], workspace: Path, workdir: Path) -> list[Mount]:
    return [
        replace(mount, target=workdir / mount.target.relative_to(workspace))
        if mount.target.is_relative_to(workspace)
        else mount
        for mount in mounts
    ]


def logs(own: Path) -> Mount:
    """Each role's own. A verifier gets another folder at /logs/verifier."""
    folder = own / "logs"
    if not folder.is_dir():
        for name in ("agent", "artifacts", "verifier"):
            (folder / name).mkdir(parents=True, exist_ok=True)
    return Mount(LOGS, "write", (folder,))
