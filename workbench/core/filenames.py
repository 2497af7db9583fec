"""What file systems make of a name."""

import re
import unicodedata

_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\..*)?")
_BARRED = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_UNSEEN = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")  # HFS+ skips these


def unfit_for_windows(name: str) -> str | None:
    """Why Windows would refuse one step of a path, or take it for something else."""
    if barred := _BARRED.search(name):
        return f"Windows allows no {barred[0]!r} in a name"
    if name.endswith((".", " ")):
        return "Windows allows no dot or space at the end of a name"
    return "Windows keeps that name for a device" if _DEVICE.fullmatch(name) else None


def folded(path: str) -> str:
    """Equal for spellings that are one file where case and the form of accents are ignored."""
    if path.isascii():
        return path.lower()
    return unicodedata.normalize("NFC", _UNSEEN.sub("", unicodedata.normalize("NFD", path)).casefold())
