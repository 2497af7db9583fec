"""A small MCP server on the standard library alone, since one on the SDK takes a second to start.

Its arguments: a file to which it adds its pid and its child's, and how many filler tools to offer.
"""

import base64
import json
import os
import signal
import subprocess
import sys
import time

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
LOOKING = ("add", "picture", "token", "flood", "odd name/ü" + "x" * 70)
TOOLS = {name: f"Does {name}." for name in (*LOOKING, "drop", "die", "hang", "refuse")}
TOOLS["token"] = f"Shows {os.environ.get('TOKEN')}."
TOOLS |= {f"filler_{n}": f"Paints fence {n}." for n in range(int(sys.argv[2]))}


def call(name, arguments):
    if name == "die":
        print("giving up on", os.environ.get("TOKEN"), file=sys.stderr, flush=True)
        os._exit(1)
    if name == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        note(child.pid)
        time.sleep(600)
    if name == "picture":
        images = [PNG, base64.b64encode(b"junk").decode()]
        return {"content": [{"type": "image", "mimeType": "image/png", "data": data} for data in images]}
    texts = {"token": " ".join([os.environ.get("TOKEN", ""), *sys.argv[3:]]), "flood": "line\n" * 100_000}
    text = f"SUM-{arguments['a'] + arguments['b']}" if name == "add" else texts.get(name, f"did {name}")
    return {"content": [{"type": "text", "text": text}], "isError": name == "refuse"}


def answer(method, params):
    if method == "initialize":
        info = {"name": "sums", "version": "1"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        schema = {"type": "object", "anyOf": [{"properties": {"a": {"type": "integer"}}}]}
        tools = [
            {
                "name": name,
                "description": about,
                "inputSchema": schema,
                "annotations": {"readOnlyHint": name in LOOKING},
            }
            for name, about in list(TOOLS.items())[start : start + 25]
        ]
        return {"result": {"tools": tools} | ({"nextCursor": str(start + 25)} if start + 25 < len(TOOLS) else {})}
    if method == "tools/call":
        return {"result": call(params["name"], params.get("arguments"))}
    return {"error": {"code": -32601, "message": "No such method."}}


def note(pid):
    with open(sys.argv[1], "a") as file:
        print(pid, file=file)


note(os.getpid())
print("A banner that is no JSON.", flush=True)
for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        reply = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
