"""Turns a world into bubblewrap's arguments, and holds the private network of a run that has no other."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from workbench.system import fs
from workbench.workspace.sandboxing.sandbox import ISOLATION, Sandbox
from workbench.workspace.sandboxing.world import Mount, World

# Root may write these with no capability at all.
_KERNEL_CONTROLS = ("/proc/sys", "/proc/sysrq-trigger")


def arguments(sandbox: Sandbox, world: World, environment: Mapping[str, str]) -> list[str]:
    argv = [*sandbox.bwrap, *ISOLATION]
    mapped = world.mounts[0].kind == "blank"  # its folder is one that we made, and has another path here
    if fs.is_root() and not mapped and world.folder.stat().st_uid != 0:
        # Root, as in a container, on someone else's files. Read-only mounts hold even so.
        argv += ["--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"]
    for mount in world.mounts:
        argv += _mounting(mount)
    for mount in world.mounts:
        if mount.kind in ("hidden", "blank") and not mount.layers:
            argv += ["--remount-ro", str(mount.target)]  # last, once the mount points in it are made
    # As arguments, so that bubblewrap itself loads nothing from a path that the executor can write.
    argv.append("--clearenv")
    for name, value in environment.items():
        argv += ["--setenv", name, value]
    return [*argv, "--chdir", str(world.folder)]


def _mounting(mount: Mount) -> Iterator[str]:
    target = str(mount.target)
    if mount.kind == "system":
        yield from (f"--{mount.target.name}", target)
        for control in _KERNEL_CONTROLS if mount.target == Path("/proc") else ():
            yield from ("--ro-bind-try", control, control)
    elif mount.kind == "overlay":
        for lower in reversed(mount.layers[1:]):
            yield from ("--overlay-src", str(lower))
        yield from ("--overlay", str(mount.layers[0]), str(mount.work), target)
    elif mount.kind == "link":
        yield from ("--symlink", os.readlink(target), target)
    elif mount.layers:
        yield from ("--bind" if mount.kind == "write" else "--ro-bind", str(mount.layers[0]), target)
    else:
        yield from ("--tmpfs", target)


def open_network(sandbox: Sandbox) -> tuple[int, ...]:
    """Namespaces with only a loopback, in the order to join them. They last while they are open. Empty on failure."""
    argv = [*sandbox.bwrap, "--unshare-net", "--ro-bind", "/", "/", "--info-fd", "2"]
    pipe, opened = subprocess.PIPE, []
    with subprocess.Popen(
        [*argv, "/bin/sh", "-c", "echo; read _"], env={}, stdin=pipe, stdout=pipe, stderr=pipe
    ) as holder:
        assert holder.stdout and holder.stderr
        try:
            if holder.stdout.readline():  # the loopback is up
                pid = json.loads(os.read(holder.stderr.fileno(), 4096))["child-pid"]
                for kind in ("user", "net"):
                    if not os.path.samefile(f"/proc/{pid}/ns/{kind}", f"/proc/self/ns/{kind}"):
                        opened.append(os.open(f"/proc/{pid}/ns/{kind}", os.O_RDONLY))
        except (OSError, ValueError, KeyError):
            while opened:
                os.close(opened.pop())
    return tuple(opened)
