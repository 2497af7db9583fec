"""The files of one import. Nothing outside its folder is read, and every error names a file and a place."""

import base64
import json
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from workbench.core.calling.schema import why
from workbench.core.errors import BadInput
from workbench.core.inputs.documents import NotJson, parse_json
from workbench.core.inputs.encoding import decode
from workbench.core.inputs.typed import ANY_CASE
from workbench.core.messages import Json
from workbench.core.text import one_line, unix_lines
from workbench.exchange.importing.transcript import Content
from workbench.store.input_files import MB, read_bytes

MOST_BYTES = 512 * MB  # of all files together
MOST_GENERATIONS = 16  # of sub-agents
ARRAY = re.compile(r"\s*\[\s*\{")
_IMAGES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"\d{9,10}(\.\d+)?", value):
        return float(value)
    try:
        moment = datetime.fromisoformat(value.strip().upper())
    except ValueError:
        raise ValueError(f"{one_line(value, 40)!r} is not an ISO 8601 time") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _in_our_age(seconds: float) -> float:
    if not 0 <= seconds < 2**33:
        raise ValueError("the time is not between the years 1970 and 2242")
    return seconds


Time = Annotated[float, BeforeValidator(_seconds), AfterValidator(_in_our_age)]
Keyword = Annotated[str, ANY_CASE]
Count = Annotated[int, Field(ge=0, le=10**12)]
Amount = Annotated[float, Field(ge=0, le=10**9, allow_inf_nan=False)]
Dollars = Annotated[float, Field(ge=0, le=10**6, allow_inf_nan=False)]


class Shape(BaseModel):
    """The fields of a record that a reader uses. Others are ignored, since these formats keep growing."""

    model_config = ConfigDict(defer_build=True)


Shaped = TypeVar("Shaped", bound=Shape)


def checked(shape: type[Shaped], value: object, place: str) -> Shaped:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        worst = max(error.errors(include_input=False), key=lambda each: len(each["loc"]))
        # The name of a union's member is no place in the file.
        steps = [step for step in worst["loc"] if step != "str" and "[" not in str(step)]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
        raise BadInput(f"{place}{f', at {path}' if path else ''}: {why(worst)}.") from None


class Source:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self.root = self.path if self.path.is_dir() else self.path.parent
        self.notes: list[str] = []  # what it lacks
        self.warnings: list[str] = []  # what was skipped
        self._sizes: dict[Path, int] = {}

    def inside(self, path: Path) -> Path | None:
        """The file, if it is there. One that a path or a link puts outside the folder is left with a warning."""
        try:
            real = Path(os.path.realpath(path))
            if real.is_relative_to(self.root):
                return real if real.is_file() else None
        except (OSError, ValueError):
            return None
        self.warnings.append(f"{one_line(str(path), 200)} is outside the imported folder, so it was not read.")
        return None

    def referenced(self, name: str, by: Path, what: str) -> Path | None:
        """An absolute path goes stale when its folder moves, so its end is looked for beside the file that names it."""
        given, warned = Path(name), len(self.warnings)
        if "://" not in name and given.is_absolute() and not given.is_relative_to(self.root):
            ends = (by.parent.joinpath(*given.parts[-size:]) for size in (3, 2, 1) if size < len(given.parts))
            given = next((end for end in ends if os.path.lexists(end)), given)
        found = None if "://" in name else self.inside(by.parent / given)
        if not found and len(self.warnings) == warned:
            self.warnings.append(f"{by.name} names {what} that is not in the imported folder: {one_line(name, 200)}")
        return found

    def data(self, path: Path) -> bytes:
        data = read_bytes(path, MOST_BYTES)
        self._sizes[path] = len(data)
        if sum(self._sizes.values()) > MOST_BYTES:
            raise BadInput(f"With {path}, the import is larger than the limit of {MOST_BYTES >> 20} MB.")
        return data

    def text(self, path: Path, *, log: bool = False) -> str:
        """A `log` may be torn inside its last character, which is then left out."""
        if (text := decode(self.data(path), whole=not log)) is None:
            raise BadInput(f"{path} is not a text file.")
        return unix_lines(text.removesuffix("\ufffd") if log else text)

    def document(self, path: Path) -> Any:
        return parse_json(self.text(path), str(path))

    def lines(self, path: Path, *, output: bool = False) -> Iterator[tuple[str, Json]]:
        """Each record with its place. `output`: the end of what a program printed, which may begin anywhere."""
        text = self.text(path, log=True)
        if not output and ARRAY.match(text):  # as `jq --slurp` leaves them
            for number, record in enumerate(parse_json(text, str(path)), 1):
                yield _placed(record, f"{path}, record {number}")
            return
        # Not `splitlines`: a JSON string may hold U+2028 as it is.
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        for number, line in lines:
            if output and not line.lstrip().startswith("{"):
                self.warnings.append(f"Lines of {path.relative_to(self.root)} that are not JSON were skipped.")
                continue
            try:
                record = parse_json(line, str(path), line=number)
            except NotJson as error:
                if not (number == lines[-1][0] and _ends_early(error.fault)) and not (output and number == 1):
                    raise
                self.warnings.append(f"Line {number} of {path.relative_to(self.root)} is torn, and was skipped.")
                continue
            yield _placed(record, f"{path}, line {number}")

    def image(self, name: str, by: Path) -> Content:
        """From a file or a data address."""
        if name.startswith("data:"):
            return self.encoded_image(name.partition(",")[2])
        found = self.referenced(name, by, "an image")
        return self._picture(self.data(found)) if found else Content(f"[Image not imported: {one_line(name, 200)}]")

    def encoded_image(self, text: str) -> Content:
        try:
            return self._picture(base64.b64decode(text))
        except ValueError:
            return self._picture(b"")

    def _picture(self, data: bytes) -> Content:
        for mark, media_type in _IMAGES.items():
            if data.startswith(mark):
                return Content(pictures=[(media_type, data)])
        self.warnings.append("An image that is not PNG, JPEG, GIF or WebP was left out.")
        return Content("[Image not imported]")


def _placed(record: object, place: str) -> tuple[str, Json]:
    if not isinstance(record, dict):
        raise BadInput(f"{place}: a JSON object was expected.")
    return place, with_plain_type(record)


def with_plain_type(record: Json) -> Json:
    """A record of an unknown type is skipped, which one of a known type in capitals must not be."""
    for part in (record, record.get("payload"), record.get("attachment")):
        if isinstance(part, dict):
            part |= {key: word.strip().lower() for key in ("type", "subtype") if isinstance(word := part.get(key), str)}
    return record


def _ends_early(error: json.JSONDecodeError) -> bool:
    """Whether the text is the beginning of a record, and not a whole one with a mistake in it."""
    rest = error.doc[error.pos :].strip()
    in_a_word = len(rest) <= len(r"\u0000") and "}" not in rest
    return error.doc.lstrip().startswith("{") and (in_a_word or error.msg.startswith("Unterminated string"))
