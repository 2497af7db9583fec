"""A scripted stand-in for an agent program. It plays one side of a JSON-RPC exchange, from the file beside it."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress

HERE = os.path.realpath(__file__)
heard, waiting = [], []


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def wait_for(wanted):
    for line in sys.stdin:
        heard.append(message := json.loads(line))
        with suppress(OSError), open(f"{HERE}.heard", "a") as log:  # not in the sandbox
            log.write(line)
        if message.get("method") == "turn/steer":
            send(id=message["id"], result={})
        if wanted(message):
            return message
    sys.exit()


def serve(settings, tool, arguments):
    """Calls a tool of the MCP server that its settings name, or else that it was told of."""
    with open(os.path.expandvars(settings or os.devnull)) as file:
        command = re.search(r'"(/[^"]*)"[^/]*"(/[^"]*tools.sh)"', file.read() or json.dumps(heard)).groups()
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "stand-in", "version": "1"}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        if "id" in message:
            server.stdout.readline()


def be_gateway():
    with socket.create_server(("127.0.0.1", int(os.environ["OPENCLAW_GATEWAY_PORT"]))) as server:
        while True:
            with server.accept()[0] as client:
                if client.recv(1000).startswith(b"GET /readyz"):
                    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    print("Embedded agent failed before reply: authentication failed, HTTP 401", file=sys.stderr)


def play(number, step):
    match step:
        case ["take", method]:
            waiting.append(wait_for(lambda message: message.get("method") == method)["id"])
        case ["answer", result]:
            send(id=waiting.pop(), result=result)
        case ["refuse", code, text]:
            send(id=waiting.pop(), error={"code": code, "message": text})
        case ["tell", method, parameters]:
            send(method=method, params=parameters)
        case ["ask", method, parameters]:
            send(id=f"q{number}", method=method, params=parameters)
            wait_for(lambda message: message.get("id") == f"q{number}")
        case ["ask and go on", method, parameters]:
            send(id=f"q{number}", method=method, params=parameters)
        case ["hear", method]:  # None: an answer
            wait_for(lambda message: message.get("method") == method)
        case ["run", command]:
            subprocess.run(command, shell=True, stdin=subprocess.DEVNULL)
        case ["serve", *call]:
            serve(*call)
        case ["gateway"]:
            be_gateway()
        case ["fail at the gateway"]:
            with socket.create_connection(("127.0.0.1", int(os.environ["OPENCLAW_GATEWAY_PORT"]))) as gateway:
                gateway.sendall(b"fail")
        case ["exit", words]:
            sys.exit(words)


with open(f"{HERE}.json") as script:
    scripts = json.load(script)
for numbered in enumerate(scripts.get(" ".join(sys.argv[1:2]), scripts[""])):
    play(*numbered)
wait_for(lambda message: False)
