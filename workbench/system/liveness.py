"""Whether another process still runs."""

import psutil


def is_alive(process: psutil.Process) -> bool:
    """A zombie has ended, and only waits for its parent."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
