"""Plain copies, for a machine on which a view cannot be mounted."""

import contextlib
import errno
import os
import re
import shutil
import stat
from pathlib import Path

_LARGEST_SCRIPT = 1 << 20


def copy_into(root: Path, relative: Path, source: Path) -> None:
    """Bytes, never links to the original: a write through one would reach the real folder and later checks."""
    target = root / relative
    if os.path.realpath(target) == str(target) and not os.path.lexists(target):
        with contextlib.suppress(NotADirectoryError, FileExistsError):
            target.parent.mkdir(parents=True, exist_ok=True)
            _copy(source, target)


def _copy(source: Path, target: Path) -> None:
    try:
        mode = source.lstat().st_mode
        if stat.S_ISDIR(mode):
            target.mkdir()
            for child in source.iterdir():
                _copy(child, target / child.name)
            shutil.copystat(source, target)
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            shutil.copy2(source, target, follow_symlinks=False)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.EACCES):  # the folder is live, and not all of it need be ours
            raise


def relocate(copy: Path, original: Path) -> None:
    """Points links and virtualenvs at the copy, so that an editable install imports the audited files."""
    named = re.compile(re.escape(bytes(original)) + rb"""(?=[/"'\s]|$)""")
    for folder, folders, files in os.walk(copy):
        for link in (Path(folder, name) for name in folders + files if os.path.islink(f"{folder}/{name}")):
            if (target := link.readlink()).is_relative_to(original):
                with contextlib.suppress(PermissionError):
                    link.unlink()
                    link.symlink_to(copy / target.relative_to(original))
        if "pyvenv.cfg" in files:
            for pattern in ("bin/*", *(f"lib/*/site-packages/{n}" for n in ("*.pth", "*.egg-link", "*editable*.py"))):
                for file in Path(folder).glob(pattern):
                    if file.resolve() == file and file.is_file() and file.stat().st_size < _LARGEST_SCRIPT:
                        _rewrite(file, named, bytes(copy))


def _rewrite(file: Path, named: re.Pattern[bytes], copy: bytes) -> None:
    with contextlib.suppress(PermissionError):
        content = file.read_bytes()
        if b"\0" not in content and named.search(content):
            file.write_bytes(named.sub(lambda _: copy, content))
