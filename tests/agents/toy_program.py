"""A scripted agent program for tests. It plays the moves in its first line, and says in JSON what it does."""

import json
import subprocess
import sys


def send(**record):
    print(json.dumps(record), flush=True)


def hear():
    return json.loads(sys.stdin.readline())


def run(command):
    done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    send(ended=done.stdout + done.stderr, code=done.returncode)
    hear()


def rpc(server, method, **parameters):
    server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}) + "\n")
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]


start = hear()
if start["server"]:
    server = subprocess.Popen(start["server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    rpc(server, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "toy", "version": "1"})
    server.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
    send(tools=[tool["name"] for tool in rpc(server, "tools/list")["tools"]])
for kind, *what in start["moves"]:
    if kind == "ask":
        send(ask=what[0], more=what[1:])
        if command := hear():
            run(command)
    elif kind == "unasked":
        send(began=what[0])
        run(what[0])
    elif kind == "quietly":
        subprocess.run(what[0], shell=True)
    elif kind == "serve":
        send(served=rpc(server, "tools/call", name=what[0], arguments=what[1])["content"][0]["text"])
    elif kind == "crash":
        sys.exit(what[0])
    else:
        send(**{kind: what})
