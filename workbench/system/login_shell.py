"""The login shell's variables. A desktop launch lacks them, and with them the person's PATH."""

import os
import subprocess
import tempfile

from workbench.system import children

_SECONDS = 5.0


def login_environment(seconds: float = _SECONDS) -> dict[str, str]:
    """Our own, if the shell fails or takes longer."""
    if os.name == "nt":  # which gives every program the person's variables
        return dict(os.environ)
    mark = "--workbench-environment--"
    # Interactive too, since most people set PATH in the file that only such shells read.
    argv = [os.environ.get("SHELL") or "/bin/sh", "-l", "-i", "-c", f"echo {mark}; env -0; echo {mark}"]
    try:
        # A file, because an agent that the profile starts would hold a pipe open.
        with tempfile.TemporaryFile() as output:
            quiet = subprocess.DEVNULL
            shell = subprocess.Popen(argv, stdin=quiet, stdout=output, stderr=quiet, **children.heading_a_family())
            try:
                shell.wait(seconds)
            except subprocess.TimeoutExpired:
                children.Family(shell.pid).kill()
                shell.wait()
            output.seek(0)
            parts = os.fsdecode(output.read(4 << 20)).split(f"{mark}\n")
    except OSError:
        parts = []
    entries = parts[1].split("\0") if len(parts) == 3 else []
    return dict(os.environ) | dict(entry.split("=", 1) for entry in entries if "=" in entry)
