"""Starting other processes so that they outlast this one, or so that they can be ended with all that they start."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

_NICENESS = 5  # a worker's commands inherit it, and on a busy machine they must still end in time


class Options(TypedDict, total=False):
    """For `subprocess.Popen` and asyncio's likes of it."""

    start_new_session: bool
    creationflags: int


if sys.platform == "win32":
    ENDED_FROM_OUTSIDE: tuple[int, ...] = (1, signal.SIGTERM)  # by the Task Manager, and by psutil

    def unseen() -> Options:
        """Opens no terminal, and nor do its children."""
        return {"creationflags": subprocess.CREATE_NO_WINDOW}

    def detached(*, humble: bool = False) -> Options:
        from workbench.system.jobs import may_break_away

        flags = subprocess.CREATE_NO_WINDOW | (subprocess.CREATE_BREAKAWAY_FROM_JOB if may_break_away() else 0)
        return {"creationflags": flags | (subprocess.BELOW_NORMAL_PRIORITY_CLASS if humble else 0)}

    def give_way(pid: int) -> None:
        """`detached` has seen to it."""

    def heading_a_family() -> Options:
        """It waits for `Family`, so that it can start nothing outside it."""
        from win32process import CREATE_SUSPENDED

        return {"creationflags": subprocess.CREATE_NO_WINDOW | CREATE_SUSPENDED}

    class Family:
        def __init__(self, head: int) -> None:
            from workbench.system.jobs import Job

            self._job = Job(head)

        def kill(self) -> None:
            self._job.kill()

else:
    ENDED_FROM_OUTSIDE: tuple[int, ...] = (-signal.SIGKILL, -signal.SIGTERM)

    def unseen() -> Options:
        return {}

    def detached(*, humble: bool = False) -> Options:
        """Closing the terminal or the window does not stop it. A `humble` one is then told to `give_way`."""
        return {"start_new_session": True}

    def give_way(pid: int) -> None:
        """So that many runs at once leave the window, and the person's other programs, their turn."""
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        with suppress(OSError):  # Linux may share time between sessions first, and then only this counts
            if os.getsid(pid) == pid:
                Path(f"/proc/{pid}/autogroup").write_text(str(_NICENESS))

    def heading_a_family() -> Options:
        return {"start_new_session": True}

    class Family:
        """A process that was started `detached` or `heading_a_family`, and those that it starts."""

        def __init__(self, head: int) -> None:
            self._head = head

        def kill(self) -> None:
            with suppress(ProcessLookupError, PermissionError):  # the second is macOS's word for a group of zombies
                os.killpg(self._head, signal.SIGKILL)


def limit_this_process(seconds: int, memory: int) -> None:
    """Processor time and bytes, as far as the system can. macOS limits no memory."""
    if sys.platform == "win32":
        from workbench.system import jobs

        jobs.limit_this_process(seconds, memory)
    else:
        import resource

        for limit, most in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, memory)):
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))
