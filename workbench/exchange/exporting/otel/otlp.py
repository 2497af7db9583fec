"""Spans in OTLP, by the OpenTelemetry SDK's own encoder and exporter."""

import base64
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from workbench.core.errors import WorkbenchError
from workbench.core.text import count, one_line
from workbench.exchange.exporting.otel.attributes import Attributes
from workbench.exchange.exporting.otel.tracing import Trace
from workbench.exchange.exporting.source import PRODUCT
from workbench.system.about import version

_MOST_SPANS, _MOST_CHARACTERS = 500, 250_000  # in a request; a collector reads lines of up to 1 MiB


def batches(trace: Trace) -> Iterator[list[ReadableSpan]]:
    resource = Resource({"service.name": PRODUCT, "service.version": version()})
    scope = InstrumentationScope("workbench", version())
    batch: list[ReadableSpan] = []
    size = 0
    for span in trace:
        encoded = ReadableSpan(
            span.name,
            _context(trace.id, span.id),
            _context(trace.id, span.parent) if span.parent else None,
            resource,
            _present(span.attributes),
            [Event(name, _present(told), _nanoseconds(at)) for name, at, told in span.events],
            kind=SpanKind.CLIENT if span.remote else SpanKind.INTERNAL,
            status=Status() if span.error is None else Status(StatusCode.ERROR, span.error or None),
            start_time=_nanoseconds(span.start),
            end_time=_nanoseconds(span.end),
            instrumentation_scope=scope,
        )
        batch.append(encoded)
        size += sum(len(value) for value in span.attributes.values() if isinstance(value, str))
        if len(batch) >= _MOST_SPANS or size >= _MOST_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def json_line(batch: list[ReadableSpan]) -> bytes:
    """OTLP's JSON differs from protobuf's in two ways: ids are hexadecimal, and enumerations are numbers."""
    request = MessageToDict(encode_spans(batch), use_integers_for_enums=True)
    for span in (span for of in request["resourceSpans"] for scope in of["scopeSpans"] for span in scope["spans"]):
        for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[key] = base64.b64decode(span[key]).hex()
    return json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def send(trace: Trace, url: str) -> int:
    """How many spans the receiver took. The exporter reads OTEL_EXPORTER_OTLP_HEADERS and its kin, and retries."""
    answers: list[requests.Response] = []  # the exporter tells only whether it failed
    sent = 0
    with requests.Session() as session, _quiet():
        session.hooks["response"].append(lambda answer, **_: answers.append(answer))
        try:
            exporter = OTLPSpanExporter(url, session=session)
        except (ValueError, OSError) as error:
            raise WorkbenchError(f"An OTEL_EXPORTER_OTLP variable cannot be used: {error}") from error
        for batch in batches(trace):
            answers.clear()
            taken = exporter.export(batch) is SpanExportResult.SUCCESS
            if problem := _problem(answers[-1] if answers else None, taken):
                before = f" It had taken {count(sent, 'span')}." if sent else ""
                raise WorkbenchError(f"The receiver at {urlsplit(url)._replace(query='').geturl()} {problem}.{before}")
            sent += len(batch)
    return sent


def _problem(answer: requests.Response | None, taken: bool) -> str:
    if answer is None:
        return "cannot be reached. See that it runs, and that this is its OTLP/HTTP port (usually 4318)"
    if not taken or answer.status_code >= 300:
        hint = ". Set its key in OTEL_EXPORTER_OTLP_HEADERS" if answer.status_code in (401, 403) else ""
        return f"answered {answer.status_code} {one_line(answer.reason or '')}{hint}"
    if "html" in answer.headers.get("content-type", ""):
        return "answered with a web page, so it is not an OTLP receiver"
    with suppress(DecodeError):
        if (partly := ExportTraceServiceResponse.FromString(answer.content).partial_success).rejected_spans:
            return f"rejected {count(partly.rejected_spans, 'span')}: {one_line(partly.error_message, 300)}"
    return ""


@contextmanager
def _quiet() -> Iterator[None]:
    """Without a handler, the exporter's retries would be printed beside our own error."""
    logger, handler = logging.getLogger("opentelemetry"), logging.NullHandler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _context(trace: int, span: int) -> SpanContext:
    return SpanContext(trace, span, is_remote=False, trace_flags=TraceFlags(TraceFlags.SAMPLED))


def _present(attributes: Attributes) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}


def _nanoseconds(at: float) -> int:
    return min(max(0, round(at * 1e6)) * 1000, 2**63 - 1)  # an import may bring any date
