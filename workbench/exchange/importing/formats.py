"""Which format a file or a folder has, and its reader."""

from pathlib import Path

from workbench.core.errors import BadInput
from workbench.exchange.importing import atif
from workbench.exchange.importing.source import Source
from workbench.exchange.importing.transcript import Transcript

TITLES = {"atif": "ATIF"}


def read(source: Source, wanted: str | None) -> tuple[str, Transcript]:
    path: Path | None = source.path
    if source.path.is_dir():
        path = source.inside(source.path / "trajectory.json") or source.inside(source.path / "agent/trajectory.json")
    if path is None:
        raise BadInput(f"{source.path} holds no trajectory.json.")
    return "atif", atif.read(source, path)
