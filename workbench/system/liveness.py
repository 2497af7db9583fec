"""Whether another process still runs."""

import psutil


def is_alive(process: psutil.Process) -> bool:
    """A zombie has ended. But Linux calls a process one as its first thread ends, while the rest hold its locks."""
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False
