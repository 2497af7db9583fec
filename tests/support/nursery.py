"""Forks services, workers and commands from one warm process, since a cold one spends seconds on its imports.

Each is a real process with its own session, environment, streams and exit code. It differs from a cold one in that
its parent is the nursery, whose command line and first environment it also shows in /proc. See `Desk.cold`.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

_starting = threading.Lock()
line = None  # to the nursery, which ends when its last holder does
_server = None


def _connect():
    global line, _server
    with _starting:
        if line is None:
            line, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
            argv = [sys.executable, "-m", "tests.support.nursery_server"]
            with far_end:
                _server = subprocess.Popen(argv, stdin=far_end, cwd=Path(__file__).parents[2], env={"LANG": "C.UTF-8"})
    return line


class Forked:
    """As much of `subprocess.Popen` as is used on `python -m MODULE ...`. A stream is a descriptor or PIPE."""

    def __init__(self, argv, *, env, cwd, stdin, stdout, stderr, start_new_session=True):
        orders = {"argv": argv[argv.index("-m") + 1 :], "env": dict(env), "cwd": str(cwd)}
        self.stdin = self.returncode = None
        news, report = os.pipe()
        self._news, self._reading = open(news, "rb", buffering=0), threading.Lock()  # noqa: SIM115
        with ExitStack() as theirs, open(os.memfd_create("orders"), "w+") as file:
            theirs.callback(os.close, report)
            if stdin == subprocess.PIPE:
                stdin, inlet = os.pipe()
                theirs.callback(os.close, stdin)
                self.stdin = open(inlet, "wb")  # noqa: SIM115
            json.dump(orders, file)
            file.seek(0)
            line = _connect()  # goes along, so that a service can have its workers forked too
            socket.send_fds(line, [b"."], [stdin, stdout, stderr, file.fileno(), report, line.fileno()])
        self.pid = int(self._news.readline())

    def poll(self):
        with self._reading:
            if self.returncode is None and select.select([self._news], [], [], 0)[0]:
                self.returncode = int(self._news.readline())
        return self.returncode

    def wait(self, timeout=None):
        if self.returncode is None and not select.select([self._news], [], [], timeout)[0]:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            try:
                os.kill(self.pid, number)
            except ProcessLookupError:
                self.wait()

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.stdin:
            self.stdin.close()
        self.wait()


# Takes the place of `subprocess` in `workbench.store.launch`.
FORKING = SimpleNamespace(Popen=Forked, PIPE=subprocess.PIPE)


@contextmanager
def started(argv, env, cwd, stdin="", popen=Forked):
    """Yields the process, whose `finish()` waits for its end and gives a CompletedProcess."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
        files[0].write(stdin)
        files[0].seek(0)
        streams = dict(zip(("stdin", "stdout", "stderr"), (file.fileno() for file in files), strict=True))
        process = stack.enter_context(popen(argv, env=env, cwd=cwd, **streams))
        stack.callback(process.send_signal, signal.SIGKILL)

        def finish():
            code = process.wait()
            for file in files:
                file.seek(0)
            return subprocess.CompletedProcess(argv, code, files[1].read(), files[2].read())

        process.finish = finish
        yield process
