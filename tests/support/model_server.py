"""A scripted model on loopback that speaks all three wires, and refuses what the real services refuse.

with ModelServer(lambda seen: Say(calls=[("report", {"summary": "done"})])) as server:
    choice = ModelChoice(provider="anthropic", name="test-model", base_url=server.base_url("anthropic"))
"""

import json
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from types import GeneratorType, ModuleType
from typing import Self
from uuid import uuid4

from tests.support import wire_chat, wire_messages, wire_responses
from tests.support.wire_script import Fault, Json, Raw, Refused, Say, Seen, require
from workbench.core.money import Usage

__all__ = ["MODELS", "PROVIDERS", "Fault", "ModelServer", "Raw", "Say", "Seen", "in_turn"]

PROVIDERS = ("anthropic", "openai", "openai-chat")
MODELS = ("test-model", "other-model")
Answer = Callable[[Seen], Say | Fault | Raw]

_WIRES = {"/v1/messages": wire_messages, "/v1/responses": wire_responses, "/v1/chat/completions": wire_chat}
_EVENTS_BEFORE_A_FAULT = 4


def in_turn(*answers: Say | Fault | Raw) -> Answer:
    """Gives these answers in order, and the last one from then on."""
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


class ModelServer:
    """`answer` runs on the request's own thread and may block. If it raises, so does leaving the `with` block."""

    def __init__(self, answer: Answer, key: str | None = None) -> None:
        self.answer = answer
        self.key = key  # when set, any other key gets a 401
        self.requests: list[Seen] = []  # those that reached `answer`
        self.refused: list[str] = []  # why each of the others got a 400
        self.billed: list[Usage] = []  # one for each `Say`
        self.crashes: list[BaseException] = []
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), lambda *connection: _Handler(self, *connection))

    def base_url(self, provider: str) -> str:
        root = f"http://127.0.0.1:{self._http.server_port}"
        return root if provider == "anthropic" else f"{root}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
        if self.crashes:
            raise self.crashes[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, model: ModelServer, *connection) -> None:
        self.model = model
        with suppress(ConnectionError):  # tests stop and kill clients in mid-request
            super().__init__(*connection)

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        if self._admitted(wire_chat, self.path.partition("?")[0] == "/v1/models"):
            models = [{"id": name, "object": "model", "type": "model"} for name in MODELS]
            self._send(200, {"object": "list", "data": models, "has_more": False})

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        content = self.rfile.read(length)
        path = self.path.partition("?")[0]
        wire = _WIRES.get(path, wire_chat)
        if len(content) < length or not self._admitted(wire, path in _WIRES):
            return
        try:
            seen = wire.read(json.loads(content), {name.lower(): value for name, value in self.headers.items()})
            require(seen.body.get("stream"), "this server only streams")
        except (Refused, LookupError, TypeError, ValueError) as problem:
            self.model.refused.append(f"{type(problem).__name__}: {problem}")
            self._fail(wire, Fault(400, str(problem)))
            return
        self.model.requests.append(seen)
        try:
            answer = self.model.answer(seen)
        except BaseException as crash:  # pytest's own failures are not Exceptions
            self.model.crashes.append(crash)
            answer = Fault(400, f"the test's script raised {crash!r}")
        self._answer(wire, seen, answer)

    def _admitted(self, wire: ModuleType, found: bool) -> bool:
        key = self.headers.get("X-Api-Key") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.model.key not in (None, key):
            self._fail(wire, Fault(401, f"Incorrect API key provided: {key}"))
        elif not found:
            self._fail(wire, Fault(404, f"Nothing is at {self.path}"))
        return found and self.model.key in (None, key)

    def _answer(self, wire: ModuleType, seen: Seen, answer: Say | Fault | Raw) -> None:
        match answer:
            case Raw(content=list() | GeneratorType() as events):
                self._stream(events)
            case Raw():
                self._send(answer.status, answer.content)
            case Say(stop="rejected") if wire is not wire_messages:  # only llama.cpp's way exists on these wires
                self._fail(wire, Fault(500, "Failed to parse tool call arguments as JSON"))
            case Say():
                self._say(wire, seen, answer)
            case Fault(kind="status"):
                self._fail(wire, answer)
            case Fault(kind="drop"):
                self.close_connection = True
            case Fault():
                self._break_off(wire, seen, answer)

    def _say(self, wire: ModuleType, seen: Seen, say: Say) -> None:
        ids = [f"call_{uuid4().hex[:16]}" for _ in say.calls] if say.ids is None else say.ids
        calls = [
            (call_id, name, arguments if isinstance(arguments, str) else json.dumps(arguments))
            for call_id, (name, arguments) in zip(ids, say.calls, strict=True)
        ]
        written = 1 + len(say.thinking + say.text + "".join(arguments for *_, arguments in calls)) // 4
        output = min(written, seen.max_output_tokens or written)
        usage = say.usage or Usage(input_tokens=len(seen.text) // 4, output_tokens=output)
        self.model.billed.append(usage)
        self._stream(wire.stream(seen, say, calls, usage))

    def _break_off(self, wire: ModuleType, seen: Seen, fault: Fault) -> None:
        whole = wire.stream(seen, Say("This reply will never be finished."), [], Usage(input_tokens=1))
        events = list(islice(whole, _EVENTS_BEFORE_A_FAULT))
        if fault.kind == "error":
            events.append(wire.error_event(fault))
        self._stream(events, end=fault.kind in ("cut", "error"))
        while fault.kind == "stall" and not self.model.closing.wait(0.05):
            self._chunk(": keep-alive")

    def _fail(self, wire: ModuleType, fault: Fault) -> None:
        wait = {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)}
        self._send(fault.status, wire.error(fault), {**wait, **fault.headers})

    def _send(self, status: int, body: Json | str, headers: Mapping[str, str] = {}) -> None:
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self._begin(status, {"Content-Type": "application/json", "Content-Length": str(len(content)), **headers})
        self.wfile.write(content)

    def _stream(self, events: Iterable[Json | str], end: bool = True) -> None:
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in events:
            if not isinstance(event, str):
                name = f"event: {event['type']}\n" if "type" in event else ""
                event = f"{name}data: {json.dumps(event)}"
            self._chunk(event)
        if end:
            self.wfile.write(b"0\r\n\r\n")

    def _chunk(self, event: str) -> None:
        content = f"{event}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        # One request a connection, so that no thread goes on answering after the server has closed.
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
