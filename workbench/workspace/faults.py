"""Faults of the machine that a person must mend before a run can go on."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.api.workplace import WorkplaceError
from workbench.core.errors import WorkbenchError
from workbench.system import fs

_LEAST_FREE_BYTES = 1 << 18


def require_workspace(workspace: Path) -> None:
    if not os.path.isdir(workspace) or os.path.realpath(workspace) != str(workspace):
        raise gone(workspace)


def gone(workspace: Path) -> WorkplaceError:
    return WorkplaceError(
        f"The workspace {workspace} was moved, deleted or replaced. "
        "Put the folder back, or say where it is now with `workbench relocate`. Then resume."
    )


def require_space(*folders: Path) -> None:
    """A command on a full disk only fails, and its failure would be blamed on the work."""
    for folder in folders:
        usage = shutil.disk_usage(folder)
        free = usage.total - usage.used if fs.is_root() else usage.free  # root may use the reserve
        # Some network file systems report no size at all, and read-only ones never have room.
        if usage.total and free < _LEAST_FREE_BYTES and not _is_read_only(folder):
            raise WorkplaceError(f"The disk that holds {folder} is full. Free some space, then resume.")


def _is_read_only(folder: Path) -> bool:
    return sys.platform != "win32" and bool(os.statvfs(folder).f_flag & os.ST_RDONLY)


@contextmanager
def explained(workspace: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        require_workspace(workspace)
        where = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise WorkplaceError(f"The disk is full{where}. Free some space, then resume.") from error
        raise WorkplaceError(f"{error.strerror or error}{where}. Mend that, then resume.") from error
    except WorkplaceError:
        require_workspace(workspace)  # the likelier cause, and the plainer message
        raise
    except WorkbenchError as error:
        raise WorkplaceError(str(error)) from error
