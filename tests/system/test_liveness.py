import subprocess
import sys

import psutil
import pytest

from tests.support.runs import until
from workbench.system.liveness import is_alive

OUTLIVED_BY_A_THREAD = """
import ctypes, sys, threading
threading.Thread(target=sys.stdin.read).start()
ctypes.CDLL(None).pthread_exit(None)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives a process the status of its first thread")
def test_a_process_lives_until_its_last_thread_ends():
    with subprocess.Popen([sys.executable, "-c", OUTLIVED_BY_A_THREAD], stdin=subprocess.PIPE) as child:
        process = psutil.Process(child.pid)
        try:
            until(lambda: process.status() == psutil.STATUS_ZOMBIE)
            assert is_alive(process)
        finally:
            process.kill()
        until(lambda: not is_alive(process))
        assert process.is_running()  # its parent has not collected it yet
