import contextlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from tests.support.runs import events
from tests.support.stored import stored_bytes
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.replay import replay


def sums(desk, *more, fillers=0, **keys):
    script = Path(__file__).with_name("sums_server.py")
    return {
        "command": sys.executable,
        "args": ["-IS", str(script), str(desk.root / "pids"), str(fillers), *more],
        **keys,
    }


def mcp_file(path, **servers):
    path.write_text(json.dumps({"mcpServers": servers}))
    return path


def started(desk):
    pids = desk.root / "pids"
    return list(map(int, pids.read_text().split())) if pids.exists() else []


def living(pids):
    found = []
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            found += [pid] if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE else []
    return found


def results(run, role="executor"):
    return [each for each in events(run, "tool_finished") if each.role == role and each.tool not in ENDS_TURN]


def replays(run):
    return replay(run.log.records()).diverged_at is None


def kept_anywhere(desk, secret):
    """In a request to the model, or in any file or object of the home."""
    from workbench.store.objects import ObjectStore

    objects = ObjectStore(desk.home.objects)
    stored = [stored_bytes(path) for path in desk.home.runs.rglob("*") if path.is_file()]
    for run in map(desk.workbench.run, (summary.id for summary in desk.workbench.runs())):
        done = events(run, "tool_finished")
        refs = [*(e.output_ref for e in done), *(e.page and e.page.ref for e in done)]
        refs += [ref for turn in events(run, "turn_started") for ref in (turn.tools_ref, turn.system_ref)]
        stored += [objects.get(ref) for ref in refs if ref]
    return any(secret.encode() in data for data in stored) or any(secret in s.text for s in desk.server.requests)


@contextlib.contextmanager
def site(pages):
    """`pages` maps a path to (status, headers, body). Gives the address, and the requests so far."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, dict(self.headers)))
            status, headers, body = pages.get(self.path.partition("?")[0], (404, {}, b""))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                for chunk in body() if callable(body) else [body]:
                    self.wfile.write(chunk)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
