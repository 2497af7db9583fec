import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes

from tests.exchange.exporting.kinds import KINDS
from workbench.client.exchanging.exporting import export_run, send_spans
from workbench.core.errors import BadInput, WorkbenchError

PARTLY = ExportTraceServiceResponse(partial_success={"rejected_spans": 2, "error_message": "too old"})


def spans_of(run, folder, **options):
    lines = export_run(run, "otel", folder / "run.jsonl", **options).path.read_bytes().splitlines()
    spans = [span for line in lines for span in json.loads(line)["resourceSpans"][0]["scopeSpans"][0]["spans"]]
    for each in (each for span in spans for each in (span, *span.get("events", ()))):
        each["says"] = {item["key"]: next(iter(item["value"].values())) for item in each["attributes"]}
    return spans


def named(spans, start):
    return [span for span in spans if span["name"].startswith(start)]


@pytest.fixture
def receiver(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            server.heard.append((self.path, self.headers, request.resource_spans[0].scope_spans[0].spans))
            status, kind, body = server.answer
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.answer = [], (200, "application/x-protobuf", b"")
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", KINDS)
def test_spans_form_one_tree_in_time_and_their_usage_adds_up_to_the_runs(runs, kind, tmp_path):
    spans, usage = spans_of(runs[kind], tmp_path), runs[kind].summary().usage
    by_id = {span["spanId"]: span for span in spans}

    assert len(by_id) == len(spans) and len({bytes.fromhex(span["traceId"]) for span in spans}) == 1
    (root,) = (span for span in spans if "parentSpanId" not in span)
    assert root["name"].startswith("invoke_workflow") and len(root["traceId"]) == 32
    for span in spans:
        parent = by_id[span.get("parentSpanId", root["spanId"])]
        times = [
            parent["startTimeUnixNano"],
            span["startTimeUnixNano"],
            span["endTimeUnixNano"],
            parent["endTimeUnixNano"],
        ]
        assert times == sorted(times, key=int), span["name"]
    for name in ("input_tokens", "output_tokens"):
        assert sum(int(span["says"].get(f"gen_ai.usage.{name}", 0)) for span in spans) == getattr(usage, name)
    assert root["says"].get("workbench.unfinished", False) == (kind in ("new", "mid_turn"))
    assert (root["status"].get("code") == 2) == (kind == "failed")


def test_calls_have_the_logs_times_and_errors_under_the_conventions_names(runs, tmp_path):
    run = runs["eventful"]
    spans = spans_of(run, tmp_path, content=True)

    known = {value for name, value in vars(gen_ai_attributes).items() if name.startswith("GEN_AI_")}
    used = {key for span in spans for each in (span, *span.get("events", ())) for key in each["says"]}
    assert {key for key in used if key.startswith("gen_ai.")} <= known
    failed, replied, *_ = named(spans, "chat test-model")
    assert (failed["says"]["error.type"], failed["status"]["code"], failed["kind"]) == ("transient", 2, 3)
    assert replied["says"]["gen_ai.provider.name"] == "openai"
    asked, answered = run.log.after(int(replied["says"]["workbench.seq"]) - 1, 2)
    times = [int(replied[key]) / 1e9 for key in ("startTimeUnixNano", "endTimeUnixNano")]
    assert times == pytest.approx([asked.at, answered.at], abs=1e-5, rel=0)
    assert {span["says"].get("error.type") for span in named(spans, "execute_tool")} == {None, "invalid", "denied"}
    turns = {span["spanId"] for span in named(spans, "invoke_agent")}
    assert all(span["parentSpanId"] in turns for span in named(spans, "chat") + named(spans, "execute_tool"))
    events = [
        event for span in spans for event in span.get("events", ()) if event["name"] == "gen_ai.evaluation.result"
    ]
    assert [event["says"]["gen_ai.evaluation.score.label"] for event in events] == ["fail", "pass", "pass"]


def test_content_is_there_only_on_request(runs, tmp_path):
    bare, full = (spans_of(runs["eventful"], tmp_path, content=wanted) for wanted in (False, True))

    for said in ("Greet.", "greet.py", "Use tabs.", "Not that one.", "Let me think.", "Seen with my own eyes."):
        assert said in json.dumps(full) and said not in json.dumps(bare)
    ran = [json.loads(span["says"]["gen_ai.tool.call.arguments"]) for span in named(full, "execute_tool write_file")]
    assert ran[:2] == [{"path": "gate1.txt", "content": "person's\n"}, {"path": "gate2.txt", "content": "x\n"}]


def test_a_receiver_gets_the_spans_of_the_file_under_the_same_ids(played, receiver, tmp_path, monkeypatch):
    desk, runs = played
    monkeypatch.setitem(desk.environ, "OTEL_EXPORTER_OTLP_HEADERS", "x-team=blue")

    sent = desk.cli_json("export", runs["eventful"].id, "--endpoint", receiver.url)

    ((path, headers, spans),) = receiver.heard
    written = spans_of(runs["eventful"], tmp_path)
    assert (path, headers["x-team"], sent["spans"]) == ("/v1/traces", "blue", len(written))
    assert [span.span_id.hex() for span in spans] == [span["spanId"] for span in written]
    assert sent["trace_id"] == written[0]["traceId"] != spans_of(runs["forked"], tmp_path)[0]["traceId"]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((401, "text/plain", b"no"), "answered 401 .*OTEL_EXPORTER_OTLP_HEADERS"),
        ((200, "text/html", b"<p>Log in"), "a web page"),
        ((200, "application/x-protobuf", PARTLY.SerializeToString()), "rejected 2 spans: too old"),
    ],
)
def test_a_receiver_that_does_not_take_the_spans_is_an_error_with_its_reason(runs, receiver, answer, said):
    receiver.answer = answer
    with pytest.raises(WorkbenchError, match=said):
        send_spans(runs["new"], f"{receiver.url}/own/path")
    assert receiver.heard[0][0] == "/own/path"


def test_a_receiver_that_is_down_is_said_to_be(runs, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0.2")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf, pytest.raises(WorkbenchError, match="cannot be reached"):
        deaf.bind(("127.0.0.1", 0))
        send_spans(runs["new"], f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_an_endpoint_must_be_a_web_address_without_credentials(runs, receiver):
    bare = receiver.url.removeprefix("http://")
    for endpoint in ("", bare, f"ftp://{bare}", f"{receiver.url}x", f"http://me:word@{bare}"):
        with pytest.raises(BadInput, match="endpoint"):
            send_spans(runs["new"], endpoint)
    assert receiver.heard == []


def test_without_the_extra_it_says_what_to_install_and_writes_nothing(runs, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    with pytest.raises(WorkbenchError, match="extra `otel`"):
        export_run(runs["new"], "otel", tmp_path / "run.jsonl")
    assert list(tmp_path.iterdir()) == []
