"""Which format a file or a folder has, and its reader."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_json
from workbench.core.messages import Json
from workbench.exchange.importing import atif, claude_code, codex, codex_stream, lh_harness
from workbench.exchange.importing.source import ARRAY, Source, with_plain_type
from workbench.exchange.importing.transcript import Transcript


class Format(NamedTuple):
    title: str
    read: Callable[[Source, Path], Transcript]


FORMATS = {
    "atif": Format("ATIF", atif.read),
    "lh-harness": Format("LongHorizon-Harness", lh_harness.read),
    "claude-code": Format("Claude Code", claude_code.read),
    "codex": Format("Codex", codex.read),
}
_KNOWN = "ATIF, a LongHorizon-Harness run folder, a transcript of Claude Code or Codex, a bundle, or a Harbor job"


def read(source: Source, wanted: str | None) -> tuple[str, Transcript]:
    path = source.path
    if wanted is not None and wanted not in FORMATS:
        raise BadInput(f"There is no format {wanted!r}. The formats are: {', '.join(FORMATS)}.")
    if wanted == "lh-harness" or (not wanted and path.is_dir() and lh_harness.records_in(path)):
        return "lh-harness", lh_harness.read(source, path)
    path = _only_file(source) if path.is_dir() else path
    name = wanted or _detected(source, path)
    return name, FORMATS[name].read(source, path)


def _only_file(source: Source) -> Path:
    folder = source.path
    if found := source.inside(folder / "trajectory.json") or source.inside(folder / "agent/trajectory.json"):
        return found
    runs = sorted([*folder.glob("*.jsonl"), *(each for each in folder.glob("*/") if lh_harness.records_in(each))])
    if len(runs) == 1 and (found := source.inside(runs[0])):
        return found
    if runs:
        raise BadInput(f"{folder} is not one run. Name the one to import, such as {runs[-1].name}.")
    raise BadInput(f"{folder} holds no run. These can be imported: {_KNOWN}.")


def _detected(source: Source, path: Path) -> str:
    """By what it holds, whatever its name. A broken file gets its format's reader, which names the place."""
    text = source.text(path, log=True)
    if not text.strip():
        raise BadInput(f"{path} is empty.")
    for record in map(with_plain_type, _records(text, path)):
        if codex.is_theirs(record) or codex_stream.is_theirs(record):
            return "codex"
        if claude_code.is_theirs(record):
            return "claude-code"
    if '"ATIF-' in text or ('"steps"' in text and '"agent"' in text):
        return "atif"
    raise BadInput(f"The format of {path} is not known. These can be imported: {_KNOWN}.")


def _records(text: str, path: Path) -> Iterator[Json]:
    if ARRAY.match(text):
        yield from (record for record in parse_json(text, str(path)) if isinstance(record, dict))
        return
    for line in text.split("\n"):
        with suppress(BadInput):
            if line.lstrip().startswith("{"):
                yield parse_json(line, str(path))
