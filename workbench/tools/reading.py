"""What read_file shows of a file or folder, in bounded memory and time."""

import io
import os
import time
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from workbench.core.inputs.encoding import Encoding, detect
from workbench.core.messages import Image
from workbench.core.results import ToolResult
from workbench.core.text import count, redact
from workbench.tools.base import ToolContext, ToolError
from workbench.tools.disk import named, open_regular
from workbench.workspace.snapshotting.trees import label

PAGE = 16_000
_HEAD = 1 << 20  # decides the encoding
_SECONDS = 20
_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"} | {0x7F: 0x2421}
_PICTURES |= dict.fromkeys((*range(0x80, 0xA0), *range(0xDC80, 0xDD00)), 0xFFFD)


def read(path: str, start: int, lines: int | None, context: ToolContext) -> ToolResult:
    try:
        file = open_regular(context.files.resolve_read(path))
    except IsADirectoryError:
        entries = [f"{label(name)}{'/' * folder}\n" for name, folder in context.files.listdir(path)]
        listing = (redact(entry, context.secrets) for entry in entries)
        return ToolResult(text=_page(listing, start, lines) if entries else f"[{named(path)} is an empty folder.]")
    with file:
        head = file.read(_HEAD)
        if (encoding := detect(head, whole=len(head) < _HEAD)) is None:
            return _binary(file, named(path), context)
        if head == encoding.bom:
            return ToolResult(text=f"[{named(path)} is empty.]")
        return ToolResult(text=_page(_lines(file, encoding, context.secrets), start, lines))


def visible(text: str) -> str:
    """Control characters as their pictures (␛), so that the model knows of them and no terminal obeys them."""
    return text.translate(_PICTURES)


def _lines(file: BinaryIO, encoding: Encoding, secrets: Sequence[str]) -> Iterator[str]:
    file.seek(len(encoding.bom))
    deadline = time.monotonic() + _SECONDS
    with io.TextIOWrapper(file, encoding.name, "replace") as text:
        # More than a page is read, so that a key is hidden before the line is cut.
        while line := text.readline(2 * PAGE):
            piece, length = line, len(line)
            while time.monotonic() < deadline and not piece.endswith("\n") and (piece := text.readline(_HEAD)):
                length += len(piece)
            if time.monotonic() >= deadline:
                raise ToolError("The file is too large to read that far. Use the shell, with tail or head -c.")
            line = redact(line, secrets)
            if length > PAGE:
                line = f"{line[: PAGE - 200]}[… cut: this line has {length:,} characters; the shell can show more]\n"
            yield line


def _page(lines: Iterator[str], start: int, most: int | None) -> str:
    page: list[str] = []
    length = number = 0
    for number, line in enumerate(lines, 1):
        if number < start:
            continue
        if page and (len(page) == most or length + len(line) > PAGE):
            return visible("".join(page)) + f"[Lines {start}-{number - 1}. There is more: read on with start={number}.]"
        page.append(line)
        length += len(line)
    if not page:
        raise ToolError(f"There is no line {start}: it has {count(number, 'line')}.")
    text = visible("".join(page))
    return text if start == 1 else text.removesuffix("\n") + f"\n[Lines {start}-{number}, the last.]"


def _binary(file: BinaryIO, name: str, context: ToolContext) -> ToolResult:
    from workbench.tools.images import prepare  # Pillow is slow to import

    if (picture := prepare(file, name)) is None:
        size = count(os.fstat(file.fileno()).st_size, "byte")
        raise ToolError(f"{name} is a binary file of {size}, neither text nor an image. Inspect it with the shell.")
    ref = context.objects.put(picture.data)
    context.objects.flush()
    return ToolResult(text=picture.caption, images=(Image(media_type=picture.media_type, ref=ref),))
