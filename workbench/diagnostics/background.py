"""The life of a process that nobody watches: its start, its end and its errors are logged."""

import logging
import os
import stat
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from workbench.core.errors import WorkbenchError
from workbench.diagnostics import faults, logs
from workbench.diagnostics.hiding import without_secrets
from workbench.diagnostics.reports import trace_of
from workbench.store.home import Home

BAD_INPUT, UNEXPECTED = 2, 70
_STANDARD_ERROR = 2
_TRIM_SECONDS = 30

log = logging.getLogger(__name__)


def run_logged(home: Home, who: str, work: Callable[[], object], secrets: logs.Secrets = tuple) -> int:
    """Returns the exit code. The cause of a failure is the last line on standard error, which a parent quotes."""
    kind = who.split()[0]
    trim_output()
    threading.Thread(target=_keep_trimming, name="trim-output", daemon=True).start()
    threading.excepthook = log_thread_error
    with logs.logging_to(home, who, secrets), faults.recording(home, kind) as crashes:
        for trace in crashes:
            log.error("An earlier %s crashed.\n%s", kind, trace)
        log.info("Started.")
        try:
            work()
        except WorkbenchError as error:
            log.error("Ended: %s", error)
            code, cause = BAD_INPUT, str(error)
        except Exception as error:
            log.exception("Ended by an unexpected error.")
            code, cause = UNEXPECTED, trace_of(error).rstrip()
        else:
            log.info("Ended.")
            return 0
    print(without_secrets(cause, secrets()), file=sys.stderr)
    return code


def log_thread_error(failure: threading.ExceptHookArgs) -> None:
    if isinstance(failure.exc_value, Exception):
        log.error("A thread failed.", exc_info=failure.exc_value)


def trim_output() -> None:
    """What plugins and libraries print passes by the log, into a file that the parent opened for appending."""
    with suppress(OSError):
        found = os.fstat(_STANDARD_ERROR)
        if stat.S_ISREG(found.st_mode) and found.st_size > logs.LARGEST:
            os.ftruncate(_STANDARD_ERROR, 0)
            os.lseek(_STANDARD_ERROR, 0, os.SEEK_SET)
            os.write(_STANDARD_ERROR, b"[Earlier output was removed, to keep this file small.]\n")


def _keep_trimming() -> None:
    while True:
        time.sleep(_TRIM_SECONDS)
        trim_output()
