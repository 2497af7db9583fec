"""Finds out which protection this machine can give, by trying it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from workbench.core.config import SandboxConfig
from workbench.core.results import Protection
from workbench.core.text import one_line
from workbench.system.shell import CAN_SANDBOX, find_program
from workbench.workspace.copying.removal import remove_tree

ISOLATION = ("--unshare-pid", "--unshare-ipc", "--new-session", "--cap-drop", "ALL")
_PROBE_SECONDS = 20
_LINUX_HERE = "WSL 2" if sys.platform == "win32" else "a virtual machine"


@dataclass(frozen=True)
class Sandbox:
    level: Literal["sandbox", "copy", "off"]
    bwrap: tuple[str, ...] = ()  # the program, and the options that it needs here
    overlays: bool = False
    problem: str = ""  # why the protection is not the best one, and the mend

    def protection(self, config: SandboxConfig) -> Protection:
        if self.level == "off":
            detail = "The sandbox is off, as you chose: commands, checks and audits work on the live machine."
        elif self.level == "copy":
            network = "" if config.network else ", and the network cannot be turned off"
            detail = f"Commands are not confined, checks and audits work on a plain copy{network}: {self.problem}."
        else:
            views = "a throw-away view" if self.overlays else f"a full copy, which is slower: {self.problem}"
            network = "" if config.network else " with no network"
            detail = f"Commands run in a bubblewrap sandbox{network}, and checks and audits work on {views}."
        return Protection(level=self.level, detail=detail)


def probe(config: SandboxConfig, folder: Path | None, untrusted: Sequence[str] = ()) -> Sandbox:
    """Overlays are tried in `folder`, since they depend on its file system."""
    if not config.enabled:
        return Sandbox("off")
    if not CAN_SANDBOX:
        return Sandbox("copy", problem=f"the sandbox needs Linux, such as in {_LINUX_HERE}")
    # Never one from a folder that the executor can write, since it would run outside the sandbox.
    folders = (*os.get_exec_path(), *os.defpath.split(os.pathsep))
    program = find_program("bwrap", folders, (*untrusted, *config.writable))
    if not program:
        return Sandbox("copy", problem="install bubblewrap (such as with `sudo apt install bubblewrap`)")
    basics: tuple[str, ...] = (*ISOLATION, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    basics += () if config.network else ("--unshare-net",)
    # Root in a container may lack the right to mount, and gain it in a user namespace.
    for bwrap in ((program,), (program, "--unshare-user")):
        if (failure := _attempt(*bwrap, *basics)) is None:
            break
    else:
        mend = "allow it to use user namespaces (on Ubuntu, with an AppArmor profile)"
        return Sandbox("copy", problem=f"bubblewrap failed ({failure}); {mend}")
    trial = Path(tempfile.mkdtemp(prefix="probe-", dir=folder))
    try:
        lower, upper, work = (tempfile.mkdtemp(dir=trial) for _ in range(3))
        failure = _attempt(*bwrap, *basics, "--overlay-src", lower, "--overlay", upper, work, lower, writing=lower)
    finally:
        remove_tree(trial)
    if failure is None:
        return Sandbox("sandbox", bwrap, overlays=True)
    mend = "overlays need bubblewrap 0.11 or newer, and the Workbench home on a local disk"
    return Sandbox("sandbox", bwrap, problem=f"{mend} ({failure})")


def _attempt(*argv: str, writing: str = "") -> str | None:
    """None if it works, else what went wrong."""
    command = ("/bin/sh", "-c", ': > "$0/file"' if writing else ":", writing)
    try:
        done = subprocess.run(
            (*argv, *command), env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return one_line(str(error), 120)
    if done.returncode == 0:
        return None
    return one_line(done.stderr.decode(errors="replace"), 120) or f"exit code {done.returncode}"
