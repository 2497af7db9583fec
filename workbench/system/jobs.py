"""Windows' job objects. No descendant can leave one, and the system ends them all if the holder dies."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import psutil
import pywintypes
import win32api
import win32con
import win32job

assert sys.platform == "win32"

_KILLED = 137  # the exit code, as a shell gives it elsewhere
_LIMITS = win32job.JobObjectExtendedLimitInformation
_CONSOLES = ("conhost.exe", "cygwin-console-helper.exe")  # they are there for the others' sake


class Job:
    def __init__(self, head: int) -> None:
        """Takes the process in, and lets it run if it was started suspended."""
        self._handle = _job(win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
        try:
            opened = win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, head)
            win32job.AssignProcessToJobObject(self._handle, opened)
            psutil.Process(head).resume()
        except (pywintypes.error, psutil.Error) as error:
            with suppress(psutil.Error):
                psutil.Process(head).kill()
            raise OSError(f"Windows refuses to keep a process in a job: {error}") from error

    def members(self) -> list[int]:
        pids = win32job.QueryInformationJobObject(self._handle, win32job.JobObjectBasicProcessIdList)
        return list(filter(_counts, pids))

    def kill(self) -> None:
        win32job.TerminateJobObject(self._handle, _KILLED)


def may_break_away() -> bool:
    """From the job of a terminal or an editor, which may end all that is in it. Asking in vain fails the start."""
    try:
        limits = win32job.QueryInformationJobObject(0, _LIMITS)
    except pywintypes.error:  # it is in none
        return False
    return bool(limits["BasicLimitInformation"]["LimitFlags"] & win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK)


def limit_this_process(seconds: int, memory: int) -> None:
    flags = win32job.JOB_OBJECT_LIMIT_PROCESS_TIME | win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY
    with suppress(pywintypes.error):
        win32job.AssignProcessToJobObject(_job(flags, seconds, memory), win32api.GetCurrentProcess())


def _counts(pid: int) -> bool:
    try:
        return psutil.Process(pid).name().lower() not in _CONSOLES
    except (psutil.Error, OSError):
        return psutil.pid_exists(pid)


def _job(flags: int, seconds: int = 0, memory: int = 0) -> int:
    job = cast(Callable[[None, str], int], win32job.CreateJobObject)(None, "")  # its stub says that it gives None
    limits = win32job.QueryInformationJobObject(job, _LIMITS)
    limits["BasicLimitInformation"] |= {"LimitFlags": flags, "PerProcessUserTimeLimit": seconds * 10**7}
    win32job.SetInformationJobObject(job, _LIMITS, limits | {"ProcessMemoryLimit": memory})
    return job
