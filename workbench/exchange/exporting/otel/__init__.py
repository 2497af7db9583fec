"""OpenTelemetry spans by the GenAI semantic conventions. Only `otlp` needs the extra."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from workbench.core.errors import BadInput, WorkbenchError
from workbench.exchange.exporting.otel.tracing import Trace
from workbench.exchange.exporting.source import Source
from workbench.exchange.writing import replacing
from workbench.system import itself

_PACKAGES = "opentelemetry-sdk opentelemetry-exporter-otlp-proto-http"


@dataclass(frozen=True)
class Sent:
    endpoint: str
    spans: int
    trace_id: str
    notes: tuple[str, ...] = ()


def write_spans(source: Source, path: Path, *, content: bool) -> list[str]:
    """OTLP's file format: one request a line, as JSON."""
    _require_extra()
    from workbench.exchange.exporting.otel import otlp

    with replacing(path) as file:
        for batch in otlp.batches(Trace(source, content=content)):
            file.write(otlp.json_line(batch))
    return _notes(source)


def send_spans(source: Source, endpoint: str, *, content: bool) -> Sent:
    url = traces_url(endpoint)
    _require_extra()
    from workbench.exchange.exporting.otel import otlp

    trace = Trace(source, content=content)
    return Sent(url, otlp.send(trace, url), f"{trace.id:032x}", tuple(_notes(source)))


def traces_url(endpoint: str) -> str:
    """An address without a path means the receiver's usual one."""
    try:
        parts = urlsplit(endpoint.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadInput("The endpoint must be an http or https address, such as http://localhost:4318.")
    if parts.username or parts.password:
        raise BadInput("Put the endpoint's credentials into OTEL_EXPORTER_OTLP_HEADERS, not into its address.")
    return (parts if parts.path.strip("/") else parts._replace(path="/v1/traces")).geturl()


def _require_extra() -> None:
    try:
        import opentelemetry.exporter.otlp.proto.http.trace_exporter
        import opentelemetry.sdk.trace  # noqa: F401
    except ImportError as error:
        raise WorkbenchError(f"Spans need the extra `otel`. {itself.how_to_add('otel', _PACKAGES)}") from error


def _notes(source: Source) -> list[str]:
    summary = source.summary
    notes = [] if summary.ended else ["The run has not ended, so its open spans are marked workbench.unfinished."]
    return notes + ([f"What came before the fork is in the trace of run {summary.parent}."] if summary.parent else [])
