"""Writes a file whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench.core.errors import BadInput
from workbench.store.input_files import typed_path
from workbench.system import fs


def destination(given: str | Path, home: Path | None = None) -> Path:
    """The real path of a file to write. A link stays a link, and a device is never replaced, nor anything in `home`."""
    if not str(given).strip() or "\0" in str(given):
        raise BadInput("Name the file to write.")
    path = Path(os.path.realpath(typed_path(given)))
    if os.path.isdir(path) or str(given).endswith((os.sep, "/")):
        raise BadInput(f"Cannot write {given}: it is a folder. Name a file.")
    if os.path.exists(typed_path(given)) and not os.path.isfile(path):
        raise BadInput(f"Cannot write {given}: it is not a regular file.")
    if not os.path.isdir(path.parent):
        raise BadInput(f"Cannot write {given}: there is no folder {path.parent}.")
    if home and path.is_relative_to(os.path.realpath(home)):
        raise BadInput(f"Cannot write {path}: Workbench keeps its own data there.")
    return path


@contextmanager
def replacing(given: str | Path) -> Iterator[BinaryIO]:
    """After any failure, a file that was there is as it was."""
    path = destination(given)
    draft = path.with_name(f".workbench-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError, PermissionError):  # some file systems have no modes
                fs.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            fs.flush(file.fileno())
        fs.replace(draft, path)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            fs.unlink(draft)
