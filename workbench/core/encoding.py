"""Text as people save it: which encoding some bytes have, and the way back to exactly those bytes."""

import codecs
import re
from dataclasses import dataclass

SAMPLE = 8192

# Windows-1252, with its five unassigned bytes read as in Latin-1, so that every byte comes back unchanged.
_WESTERN = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_WESTERN_BYTES = {ord(character): byte for byte, character in enumerate(_WESTERN)}
_CONTROLS = re.compile("[\x01-\x06\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Encoding:
    name: str
    bom: bytes = b""

    def decode(self, data: bytes, errors: str = "strict") -> str:
        """Takes bytes that come after the BOM."""
        if self == WESTERN:
            return data.decode("latin-1").translate(_WESTERN)
        return data.decode(self.name, errors)

    def encode(self, text: str) -> bytes:
        """Without the BOM. Raises UnicodeEncodeError for a character that the encoding cannot hold."""
        if self == WESTERN:
            return codecs.charmap_encode(text, "strict", _WESTERN_BYTES)[0]
        return text.encode(self.name)


UTF8 = Encoding("UTF-8")
WESTERN = Encoding("Windows-1252")
_MARKED = (  # the mark of UTF-32-LE starts with that of UTF-16-LE
    Encoding("UTF-32-LE", codecs.BOM_UTF32_LE),
    Encoding("UTF-32-BE", codecs.BOM_UTF32_BE),
    Encoding("UTF-16-LE", codecs.BOM_UTF16_LE),
    Encoding("UTF-16-BE", codecs.BOM_UTF16_BE),
    Encoding("UTF-8", codecs.BOM_UTF8),
)
_WIDE = ((Encoding("UTF-32-LE"), 4), (Encoding("UTF-32-BE"), 4), (Encoding("UTF-16-LE"), 2), (Encoding("UTF-16-BE"), 2))


def decode(data: bytes) -> str | None:
    """The text without its BOM and with its own line ends, or None for binary data."""
    encoding = detect(data)
    return encoding.decode(data[len(encoding.bom) :], "replace") if encoding else None


def detect(data: bytes, *, whole: bool = True) -> Encoding | None:
    """None for binary data. Unless it is `whole`, the data may end in the middle of a character.

    UTF-8 may have stray bytes in it: decode it with "replace" to show it, or "surrogateescape" to keep them.
    """
    for encoding in _MARKED:
        if data.startswith(encoding.bom) and _is_text(_strictly(data[len(encoding.bom) :], encoding, whole)):
            return encoding
    if b"\0" in data:
        return _unmarked_wide(data, whole)
    if _strictly(data, UTF8, whole) is not None:
        return UTF8
    if not _is_text(WESTERN.decode(data[:SAMPLE]), controls=0.02):
        return None
    if data.startswith(codecs.BOM_UTF8):
        return _MARKED[-1]
    valid = data.decode("utf-8", "ignore")
    strays = len(data) - len(valid.encode())
    return UTF8 if len(valid) - len(valid.encode("ascii", "ignore")) > strays else WESTERN


def _unmarked_wide(data: bytes, whole: bool) -> Encoding | None:
    """With no BOM, only text that is mostly ASCII can be told from binary data."""
    for encoding, width in _WIDE:
        sample = encoding.decode(data[:SAMPLE], "ignore")
        plain = len(sample.encode("ascii", "ignore"))
        likely = plain > 1 and plain * width >= 0.7 * len(data[:SAMPLE])
        if likely and _is_text(_strictly(data, encoding, whole), controls=0):
            return encoding
    return None


def _strictly(data: bytes, encoding: Encoding, whole: bool) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding.name)().decode(data, whole)
    except UnicodeError:
        return None


def _is_text(text: str | None, controls: float = 1) -> bool:
    if text is None or "\0" in text:
        return False
    sample = text[:SAMPLE]
    return len(_CONTROLS.findall(sample)) <= controls * len(sample)
