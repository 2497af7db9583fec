"""Packs this installation as a headless wheel, since no index has Workbench and a trial should run this very code."""

import base64
import hashlib
import importlib
import re
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from workbench.system.about import DISTRIBUTION, version

# What each package leaves behind. The bundled tasks hold their tests and solutions, which no agent may see.
_PACKAGES = {"workbench": ("ui",), "workbench_plugins": (), "workbench_resources": ("tasks", "icons")}
FOR_THE_WINDOW = ("pyside6-essentials", "qasync", "shiboken6")


def build_wheel(folder: Path) -> Path:
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version()}"
    about = ["Metadata-Version: 2.1", f"Name: {DISTRIBUTION}", f"Version: {version()}", "Requires-Python: >=3.11"]
    notes = {
        "METADATA": [*about, *(f"Requires-Dist: {needed}" for needed in _requirements())],
        "WHEEL": ["Wheel-Version: 1.0", "Generator: workbench", "Root-Is-Purelib: true", "Tag: py3-none-any"],
    }
    files = dict(_files()) | {f"{stem}.dist-info/{name}": _lines(lines) for name, lines in notes.items()}
    record = f"{stem}.dist-info/RECORD"
    files[record] = _lines([*(_entry(name, content) for name, content in files.items()), f"{record},,"])
    wheel = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel


def _files() -> Iterator[tuple[str, bytes]]:
    for package, left_out in _PACKAGES.items():
        root = Path(importlib.import_module(package).__path__[0])
        for file in sorted(root.rglob("*")):
            inside = file.relative_to(root)
            if file.is_file() and inside.parts[0] not in left_out and "__pycache__" not in inside.parts:
                yield f"{package}/{inside.as_posix()}", file.read_bytes()


def _requirements() -> Iterator[str]:
    """At the host's versions, so that a release in the middle of a job does not divide its trials."""
    for line in metadata.requires(DISTRIBUTION) or ():
        wanted, semicolon, marker = line.partition(";")
        name = re.split(r"[^\w.-]", wanted, maxsplit=1)[0]
        if "extra" in marker or name.lower() in FOR_THE_WINDOW:
            continue
        try:
            yield f"{name}=={metadata.version(name)}{semicolon}{marker}"
        except metadata.PackageNotFoundError:  # for Linux alone, and the host is another system
            yield line


def _entry(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f'"{name}",sha256={digest},{len(content)}'


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
