"""The one reader of files that people name and write. A fault raises BadInput, which names the file and the cause."""

import os
import stat
import sys
import unicodedata
from pathlib import Path
from typing import Any

from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_toml
from workbench.core.inputs.encoding import decode
from workbench.core.text import one_line, unix_lines

KB, MB = 2**10, 2**20
_QUOTES = ('""', "''", "“”", "‘’")


class Missing(BadInput):
    """There is no such file."""


def typed_path(given: str | Path) -> Path:
    """As it was typed or pasted: with `~`, in quotation marks, or as a file: address. A name that exists is kept."""
    text = str(given)
    if "\0" in text:
        raise BadInput(f"{one_line(text)!r} is not a path.")
    if not os.path.lexists(os.path.expanduser(text)):
        text = text.strip() or text  # or blanks would name the current folder
        text = text[1:-1] if len(text) > 2 and text[0] + text[-1] in _QUOTES else text
    if text.startswith("file:///"):
        from urllib.request import url2pathname

        text = url2pathname(text.removeprefix("file://"))
    text = os.path.expanduser(text)
    # A Mac writes an accent as a character of its own, and a keyboard does not.
    spellings = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
    return Path(next(filter(os.path.lexists, spellings), text))


def read_bytes(path: str | Path, most: int, *, pipe: bool = False) -> bytes:
    """Text is read as `typed_path` does. With `pipe`, it may be /dev/stdin or the like. Nothing waits for a writer."""
    path = typed_path(path) if isinstance(path, str) else path
    try:
        found = path.stat()
        if stat.S_ISDIR(found.st_mode):
            raise BadInput(f"{path} is a folder, not a file.")
        if not stat.S_ISREG(found.st_mode) and not pipe:
            raise BadInput(f"{path} is not a regular file.")
        if found.st_size <= most:
            with open(path, "rb", opener=_without_waiting) as file:
                if len(data := file.read(most + 1)) <= most:
                    return data
    except OSError as error:
        kind = Missing if isinstance(error, FileNotFoundError | NotADirectoryError) else BadInput
        raise kind(f"Cannot read {path}: {error.strerror}.") from error
    raise BadInput(f"{path} is larger than the limit of {f'{most / MB:.3g} MB' if most >= MB else f'{most // KB} KB'}.")


def read_text(path: str | Path, most: int, *, pipe: bool = False) -> str:
    """Without a BOM, and with every line ending in \\n."""
    if (text := decode(read_bytes(path, most, pipe=pipe))) is None:
        raise BadInput(f"{path} is not a text file, or its encoding cannot be told. Save it as UTF-8.")
    return unix_lines(text)


def read_toml(path: str | Path, most: int) -> dict[str, Any]:
    return parse_toml(read_text(path, most), str(path))


def _without_waiting(path: str, flags: int) -> int:
    if sys.platform == "win32":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor
