"""Output of any size, in bounded memory, as text that is safe to show and to store."""

import codecs
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.core.text import SHORTEST_SECRET, printable, redact
from workbench.store.objects import ObjectStore

STORED_BYTES = 4 << 20  # of one command: half from its start, half from its end
LOG_BYTES = 1 << 20  # of one background process: the newest
_PIECE = 1 << 16


class Capture:
    """The first and the last bytes of a command's output."""

    def __init__(self, limit: int = STORED_BYTES) -> None:
        self._half = limit // 2
        self._head, self._tail = bytearray(), bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        room = self._half - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        if (excess := len(self._tail) - self._half) > 0:
            del self._tail[:excess]
            self._dropped += excess

    def text(self, secrets: Sequence[str]) -> str:
        if not self._dropped:
            return clean(bytes(self._head + self._tail), secrets)
        head, tail = clean(bytes(self._head), secrets), clean(bytes(self._tail), secrets)
        gap = f"[… {self._dropped:,} bytes not kept: only the first and the last {self._half:,} are stored …]"
        return f"{head[: len(head) - _open_end(head, secrets)]}\n{gap}\n{tail[_open_start(tail, secrets) :]}"


class Log:
    """The newest bytes of a stream that several readers follow, each from a position of its own."""

    def __init__(self, limit: int = LOG_BYTES) -> None:
        self._limit = limit
        self._kept = bytearray()
        self._mutex = threading.Lock()  # the event loop adds, and threads read
        self.end = 0

    def add(self, chunk: bytes) -> None:
        with self._mutex:
            self._kept += chunk
            self.end += len(chunk)
            del self._kept[: -self._limit]

    def since(self, position: int, secrets: Sequence[str], *, final: bool) -> tuple[str, int]:
        """The text after `position`, and the next position. Half a character or half a key waits for its rest."""
        with self._mutex:
            first, end = self.end - len(self._kept), self.end
            raw, held = bytes(self._kept[max(position - first, 0) :]), 0
        if not final:
            decoder = codecs.getincrementaldecoder("utf-8")("replace")
            ending = decoder.decode(raw[-_PIECE:])
            unfinished = ending[len(ending) - _open_end(redact(ending, secrets), secrets) :]
            held = len(decoder.getstate()[0]) + len(unfinished.encode())
        text = clean(raw[: len(raw) - held], secrets)
        if position < first:
            text = f"[… {first - position:,} earlier bytes not kept …]\n{text[_open_start(text, secrets) :]}"
        return text, end - held


@dataclass(frozen=True)
class Shown:
    text: str
    ref: str | None = None  # the whole, when `text` is an excerpt


class Outputs:
    """Long outputs, under short ids. Only these can be read back: the object store holds other runs' files too."""

    def __init__(self, objects: ObjectStore, folder: Path) -> None:
        self._objects, self._folder = objects, folder

    def show(self, text: str, limit: int) -> Shown:
        if len(text) <= limit:
            return Shown(text)
        ref = self._objects.put(text.encode())
        self._objects.flush()
        name, head = ref[-10:], limit // 3  # conclusions come last
        self._folder.mkdir(0o700, exist_ok=True)
        (self._folder / name).touch(0o600)
        (self._folder / name).write_text(ref, encoding="utf-8")
        gap = f'[… {len(text) - limit:,} characters left out: read_output(id="{name}", offset={head}) shows them …]'
        return Shown(f"{text[:head]}\n{gap}\n{text[head - limit :]}", ref)

    def read(self, name: str) -> str | None:
        if not re.fullmatch("[0-9a-f]{10}", name) or not (self._folder / name).is_file():
            return None
        return self._objects.get((self._folder / name).read_text(encoding="utf-8")).decode()


def clean(raw: bytes, secrets: Sequence[str]) -> str:
    text = redact(raw.decode(errors="replace"), secrets)
    # In pieces, since one long regular expression would keep the event loop's thread waiting.
    pieces, start = [], 0
    while start < len(text):
        end = text.rfind("\n", start, start + _PIECE) + 1 or start + _PIECE
        pieces.append(printable(text[start:end]))
        start = end
    return redact("".join(pieces), secrets)  # again: a colour in the middle of a key hid it the first time


def _open_end(text: str, secrets: Sequence[str]) -> int:
    """How many characters at the end could be the start of a secret."""
    starts = (secret[:size] for secret in secrets if len(secret) >= SHORTEST_SECRET for size in range(len(secret)))
    return max((len(start) for start in starts if text.endswith(start)), default=0)


def _open_start(text: str, secrets: Sequence[str]) -> int:
    ends = (secret[skip:] for secret in secrets if len(secret) >= SHORTEST_SECRET for skip in range(1, len(secret)))
    return max((len(end) for end in ends if text.startswith(end)), default=0)
