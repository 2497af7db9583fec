"""ATIF names an image by its path, so a trajectory's images go into a folder beside it."""

from contextlib import suppress
from pathlib import Path

from workbench.core.messages import Image, Json
from workbench.core.text import count
from workbench.exchange.exporting.source import IMAGE_SUFFIXES, Source
from workbench.exchange.writing import replacing


class ImageFolder:
    """A context: after a failure, what it added is gone again."""

    def __init__(self, source: Source, trajectory: Path) -> None:
        self._source, self._folder = source, trajectory.with_name(f"{trajectory.stem}.images")
        self._parts: dict[str, Json] = {}
        self._added: list[Path] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        if failure and self._added:
            with suppress(OSError):
                for path in self._added:
                    path.unlink(missing_ok=True)
                self._folder.rmdir()

    def part(self, image: Image) -> Json:
        if image.ref not in self._parts:
            self._parts[image.ref] = self._written(image)
        return self._parts[image.ref]

    def notes(self) -> list[str]:
        kept = sum(part["type"] == "image" for part in self._parts.values())
        notes = [f"Keep {self._folder.name} beside it: it holds {count(kept, 'image')}."] if kept else []
        lost = len(self._parts) - kept
        return notes + ([f"{count(lost, 'image')} could not be included."] if lost else [])

    def _written(self, image: Image) -> Json:
        suffix, data = IMAGE_SUFFIXES.get(image.media_type), self._source.stored(image.ref)
        if not suffix or data is None:
            return {"type": "text", "text": f"[An image ({image.media_type}) is left out.]"}
        path = self._folder / f"{image.ref[:32]}{suffix}"
        self._folder.mkdir(exist_ok=True)
        if not path.exists():
            self._added.append(path)
        with replacing(path) as file:
            file.write(data)
        return {"type": "image", "source": {"media_type": image.media_type, "path": f"{self._folder.name}/{path.name}"}}
