"""strace sees every process and library, in any language. Sockets between our own processes are files."""

import os
import re
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.runs import until
from workbench.diagnostics import logs

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")]
WORKBENCH = [sys.executable, "-m", "workbench"]


def traced(desk, *argv):
    environ = desk.environ | {"QT_QPA_PLATFORM": "offscreen", "SHELL": "/bin/true"}
    calls = "trace=connect,sendto,sendmsg,sendmmsg,execve"
    command = ["strace", "-fqq", "--seccomp-bpf", "-e", calls, "-o", desk.root / "trace", *argv]
    return subprocess.Popen(command, env=environ, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def network_calls(desk):
    return re.findall(r".*sa_family=AF_INET.*", (desk.root / "trace").read_text(errors="replace"))


def test_the_trace_would_show_a_connection(desk):
    code = "import socket; own = socket.create_server(('127.0.0.1', 0)); socket.create_connection(own.getsockname())"
    assert traced(desk, sys.executable, "-c", code).wait(60) == 0
    assert len(network_calls(desk)) == 1


def test_the_demo_and_a_report_open_no_network_connection(desk):
    steps = '"$@" demo --headless && "$@" logs --report; code=$?; "$@" service stop; exit $code'
    assert traced(desk, "sh", "-c", steps, "sh", *WORKBENCH).wait(170) == 0
    assert '"work"' in (desk.root / "trace").read_text(errors="replace")
    assert network_calls(desk) == []


@pytest.mark.parametrize("words", [[], ["demo"]])
def test_the_window_opens_no_network_connection(desk, words):
    tracer = traced(desk, *WORKBENCH, *words)
    try:
        until(lambda: any("INFO window" in line for line in logs.recent(desk.home, 100)))
        if words:
            until(lambda: any(run.round > 1 for run in desk.workbench.runs()), 120)
    finally:
        for child in psutil.Process(tracer.pid).children():
            os.kill(child.pid, signal.SIGTERM)
        desk.workbench.stop_service()
    assert tracer.wait(60) == 0
    assert network_calls(desk) == []
