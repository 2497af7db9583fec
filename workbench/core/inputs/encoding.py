"""Text as people save it: which encoding some bytes have, and the way back to exactly those bytes."""

import codecs
from dataclasses import dataclass

SAMPLE = 8192


@dataclass(frozen=True)
class Encoding:
    name: str
    bom: bytes = b""

    def decode(self, data: bytes, errors: str = "replace") -> str:
        """Takes bytes that come after the BOM. With "surrogateescape", stray bytes come back from `encode`.

        Where an East Asian encoding has two codes for one character, `encode` may give the other.
        """
        return data.decode(self.name, errors)

    def encode(self, text: str, errors: str = "strict") -> bytes:
        """Without the BOM. Raises UnicodeEncodeError for a character that the encoding cannot hold."""
        return text.encode(self.name, errors)


UTF8, WESTERN = Encoding("UTF-8"), Encoding("Windows-1252")
_USUAL = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Each with the confidence that it needs. Below that, chardet is apt to have taken a short Western text for it.
_LEGACY = {
    **dict.fromkeys(("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"), 0.05),
    **dict.fromkeys(("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"), 0.25),
}


def decode(data: bytes, *, whole: bool = True) -> str | None:
    """The text without its BOM and with its own line ends, or None for binary data. `whole` is as for `detect`."""
    encoding = detect(data, whole=whole)
    return encoding.decode(data[len(encoding.bom) :]) if encoding else None


def detect(data: bytes, *, whole: bool = True) -> Encoding | None:
    """None for binary data. Unless it is `whole`, the data may end in the middle of a character."""
    if b"\0" not in data and _is_utf8(data, whole):
        return Encoding("UTF-8", codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b"")
    import chardet  # its models take a fifth of a second to load

    # It would take the escapes of a coloured log for binary data.
    found = chardet.detect(data.replace(b"\x1b", b" "), include_encodings=(*_USUAL, *_LEGACY), compat_names=False)
    name = found["encoding"]
    if name and name.upper().startswith(("UTF-16", "UTF-32")):
        return _wide(data, name.upper(), whole)
    if not name or b"\0" in data:
        return None
    if data.startswith(codecs.BOM_UTF8):
        return Encoding("UTF-8", codecs.BOM_UTF8)
    return Encoding(name) if name in _LEGACY and found["confidence"] >= _LEGACY[name] else WESTERN


def _is_utf8(data: bytes, whole: bool) -> bool:
    """Or nearly: for one stray byte, chardet and charset-normalizer both garble every accent in the file."""
    try:
        codecs.utf_8_decode(data, "strict", whole)
    except UnicodeError:
        valid = data.decode("utf-8", "ignore")
        return len(valid) - len(valid.encode("ascii", "ignore")) > len(data) - len(valid.encode())
    return True


def _wide(data: bytes, name: str, whole: bool) -> Encoding | None:
    """chardet judges by a sample, and names no byte order after a BOM. An edit needs both to be exact."""
    orders = [Encoding(order, "\ufeff".encode(order)) for order in (f"{name[:6]}-LE", f"{name[:6]}-BE")]
    encoding = next((order for order in orders if data.startswith(order.bom)), Encoding(name))
    try:
        return None if "\0" in codecs.getincrementaldecoder(encoding.name)().decode(data, whole) else encoding
    except UnicodeError:
        return None
