"""Writes a run to a file, in any of the formats."""

from dataclasses import dataclass
from pathlib import Path

from workbench.client.describe import describe, status_words
from workbench.client.exchanging.redacting import redactor_for
from workbench.client.run import Run
from workbench.client.starting.copying import Progress
from workbench.core.errors import BadInput
from workbench.core.summary import summarise
from workbench.exchange.exporting import otel
from workbench.exchange.exporting.source import Source
from workbench.exchange.writing import destination
from workbench.store.input_files import typed_path


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    about: str
    also: tuple[str, ...] = ()  # other endings of a name that mean it


FORMATS = {
    "html": Format("HTML report", ".html", "One page to read, print or attach to a pull request.", (".htm",)),
    "bundle": Format("Bundle", ".workbench", "The run with its snapshots, to open and fork on another machine."),
    "atif": Format("ATIF trajectory", ".json", "Every step, for Harbor and other trajectory tools.", (".atif",)),
    "otel": Format(
        "OpenTelemetry spans", ".jsonl", "Times, usage and errors, for a tracing tool.", (".otlp", ".otlp.json")
    ),
}


@dataclass(frozen=True)
class Exported:
    format: str
    path: Path
    size: int  # in bytes
    notes: tuple[str, ...] = ()  # what the person should know, such as what is left out


def format_of(path: str | Path) -> str:
    """By the longest ending that fits."""
    endings = {ending: name for name, known in FORMATS.items() for ending in (known.suffix, *known.also)}
    if fitting := [ending for ending in endings if str(typed_path(path)).lower().endswith(ending)]:
        return endings[max(fitting, key=len)]
    choices = ", ".join(f"{name} ({known.suffix})" for name, known in FORMATS.items())
    raise BadInput(f"The name {str(path)!r} does not tell the format. Choose one: {choices}.")


def export_run(
    run: Run, format: str, path: str | Path, progress: Progress | None = None, *, content: bool = False
) -> Exported:
    """The run as it is now, whole or not at all. `content`: whether spans hold messages, arguments and results."""
    if format not in FORMATS:
        raise BadInput(f"There is no format {format!r}. The formats are: {', '.join(FORMATS)}.")
    target = destination(path, run.link.home.root)
    notes = _write(run, format, target, progress, content)
    return Exported(format, target, target.stat().st_size, tuple(notes))


def send_spans(run: Run, endpoint: str, progress: Progress | None = None, *, content: bool = False) -> otel.Sent:
    """To an OTLP/HTTP receiver."""
    return otel.send_spans(source_of(run, progress), endpoint, content=content)


def _write(run: Run, format: str, path: Path, progress: Progress | None, content: bool) -> list[str]:
    if format == "atif":
        from workbench.exchange.exporting.atif import write_atif

        return write_atif(source_of(run, progress), path)
    if format == "html":
        from workbench.exchange.exporting.html import write_report

        return write_report(source_of(run, progress), path)
    if format == "otel":
        return otel.write_spans(source_of(run, progress), path, content=content)
    from workbench.client.exchanging.bundles import write_bundle

    return write_bundle(run, path, progress)


def source_of(run: Run, progress: Progress | None = None) -> Source:
    state = run.state()
    summary = summarise(run.id, state)
    if (present := run.link.present(summary)).last_seq == state.seq:
        summary = present
    redactor = redactor_for(run, lambda: progress(0, state.seq) if progress else None)
    return Source(state, summary, run.log, run.objects, redactor, describe, status_words(summary), progress)
