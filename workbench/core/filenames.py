"""What file systems make of a name."""

import re
import unicodedata

_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\..*)?")
_BARRED = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_WINDOWS = re.compile(r"[a-zA-Z]:[\\/]|\\\\")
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


def on_windows(folder: str) -> bool:
    """Told from a full path, so that a recording is judged alike on every machine."""
    return bool(_WINDOWS.match(folder))


def ignores_case(folder: str) -> bool:
    """Whether a full path is one of Windows or macOS, whose disks do unless they were set up otherwise."""
    return on_windows(folder) or folder.startswith(("/Users/", "/Volumes/", "/private/"))


def with_slashes(path: str) -> str:
    """A Windows path as Git's bash spells it, /c/Users, and without what Windows drops from the end of a name."""
    path = re.sub(r"^//[?.]/(?i:(unc/))?", lambda found: "//" if found[1] else "", path.replace("\\", "/"))
    path = re.sub(r"^(?:([a-zA-Z]):|/([a-zA-Z]))(?=/|$)", lambda found: f"/{(found[1] or found[2]).lower()}", path)
    path = re.sub("^[a-zA-Z]:", "", path)  # C:name starts at the current folder
    names = (name.partition(":")[0].rstrip(". ") or name for name in re.sub("^//", "/UNC/", path).split("/"))
    return "/".join(names)
