"""The parent of one command. It outlives every descendant, and ends them all when the worker says so or dies.

Run as a script with the standard library alone, since it starts once for each command:

    python -I -S keeper.py LINE_FD ORDERS_FD

The line is a socket. A byte on it says that the orders are written, and its closing is the order to stop.
The answer on it is "EXIT_CODE LEFT_BEHIND".

    python -I -S keeper.py --serve PROGRAM [ARGUMENT ...]

keeps a server that talks on its standard streams. The closing of its input is the order to stop.
"""

import contextlib
import marshal
import os
import select
import signal
import sys
import time

assert sys.platform != "win32"

SERVE = "--serve"
ADOPTS_ORPHANS = sys.platform == "linux"  # elsewhere a keeper knows only the command's process group
_POLL = 0.05  # for what no signal tells of
_PATIENCE = 0.25  # for children to finish by themselves, and again after SIGTERM
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 36, 38
_IGNORED = (signal.SIGPIPE, signal.SIGXFSZ)  # by Python; a pipeline needs them back
_LANDLOCK_CREATE_RULESET, _LANDLOCK_RESTRICT_SELF = 444, 446


def _set_up_linux(namespaces: list[int], confined: bool) -> None:
    import ctypes

    libc, word = ctypes.CDLL(None, use_errno=True), ctypes.c_ulong
    # Orphans become our children, so neither setsid nor a double fork hides one.
    libc.prctl(_SET_CHILD_SUBREAPER, word(1), word(0), word(0), word(0))
    for namespace in namespaces:
        if libc.setns(namespace, 0):
            raise OSError(ctypes.get_errno(), "cannot join the run's network")
        os.close(namespace)
    if confined:
        # Abstract sockets (X11, some buses) belong to the network, so no mount hides them. Needs Linux 6.12.
        scope = (ctypes.c_uint64 * 3)(0, 0, 1)
        rules = libc.syscall(word(_LANDLOCK_CREATE_RULESET), scope, word(ctypes.sizeof(scope)), word(0))
        if rules >= 0:
            libc.prctl(_SET_NO_NEW_PRIVS, word(1), word(0), word(0), word(0))
            libc.syscall(word(_LANDLOCK_RESTRICT_SELF), word(rules), word(0))
            os.close(rules)


def _descendants() -> dict[int, bytes]:
    """The living ones, with their names."""
    children: dict[int, list[tuple[int, bytes, bool]]] = {}
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{entry}/stat", "rb") as file:
            name, _, rest = file.read().partition(b"(")[2].rpartition(b")")
            state, parent, *fields = rest.split()
            alive = state != b"Z" or fields[15] != b"1"  # a dead main thread may leave others running
            children.setdefault(int(parent), []).append((int(entry), name, alive))
    found, parents = {}, [os.getpid()]
    while parents:
        for pid, name, alive in children.pop(parents.pop(), ()):
            parents.append(pid)
            if alive:
                found[pid] = name
    return found


class _Keeper:
    def __init__(self, line: int) -> None:
        self.line = line
        self.command = 0
        self.code: int | None = None
        self.stopping = False
        self.signals, ring = os.pipe()
        os.set_blocking(ring, False)
        signal.set_wakeup_fd(ring, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._note)

    def _note(self, number: int, _frame: object) -> None:
        self.stopping |= number != signal.SIGCHLD

    def start(self, argv: list[str], environment: dict[str, str]) -> None:
        self.command = os.posix_spawn(argv[0], argv, environment, setsid=True, setsigdef=_IGNORED)

    def has_children(self) -> bool:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.command:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.code = code if code >= 0 else 128 - code
        except ChildProcessError:
            return False
        return True

    def sleep(self, seconds: float | None) -> None:
        poll = select.poll()
        for watched in (self.signals,) if self.stopping else (self.signals, self.line):
            poll.register(watched, select.POLLIN if watched else select.POLLHUP)  # a server's input is not ours to read
        for ready, _ in poll.poll(None if seconds is None else seconds * 1000):
            if ready == self.line:
                self.stopping = True
            else:
                os.read(self.signals, 4096)

    def outlast(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.has_children():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self.sleep(left)
        return True

    def send(self, number: int) -> None:
        for target in _descendants():
            with contextlib.suppress(OSError):
                os.kill(target, number)

    def left_behind(self) -> int:
        return sum(name != b"bwrap" for name in _descendants().values())

    def keep(self, linger: bool) -> int:
        """Returns when nothing runs any more, with the number of processes that the command left behind."""
        while self.has_children() and not self.stopping and (linger or self.code is None):
            self.sleep(None)
        left = 0
        if not self.stopping and not self.outlast(_PATIENCE):
            left = self.left_behind()
        if self.has_children():
            self.send(signal.SIGTERM)  # so that git and the like remove their locks
            self.outlast(_PATIENCE)
        for _ in range(200):  # bounded, since a child under sudo cannot be ended
            if self.outlast(0.005):
                break
            self.send(signal.SIGKILL)
        return left


class _GroupKeeper(_Keeper):
    """For macOS, where orphans go to launchd and there is no /proc."""

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.parent = os.getppid()

    def start(self, argv: list[str], environment: dict[str, str]) -> None:
        self.command = os.posix_spawn(argv[0], argv, environment, setpgroup=0, setsigdef=_IGNORED)

    def has_children(self) -> bool:
        if super().has_children():
            return True
        try:
            os.killpg(self.command, 0)
        except OSError:
            return False
        return True

    def sleep(self, seconds: float | None) -> None:
        # A server's input is not ours to read, and macOS's poll cannot wait for its closing alone.
        watched = [self.signals, self.line] if self.line and not self.stopping else [self.signals]
        ready = select.select(watched, [], [], 5 * _POLL if seconds is None else min(seconds, _POLL))[0]
        self.stopping |= self.line in ready or os.getppid() != self.parent
        if self.signals in ready:
            os.read(self.signals, 4096)

    def send(self, number: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.command, number)

    def left_behind(self) -> int:
        with os.popen(f"/usr/bin/pgrep -g {self.command} 2>/dev/null") as found:
            return max(1, len(found.read().split()))


_KIND = _Keeper if ADOPTS_ORPHANS else _GroupKeeper


def serve(argv: list[str]) -> None:
    keeper = _KIND(0)
    try:
        if sys.platform == "linux":
            _set_up_linux([], False)
        keeper.start(argv, dict(os.environ))
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    while keeper.has_children() and not keeper.stopping and keeper.code is None:
        keeper.sleep(None)
    keeper.outlast(4 * _PATIENCE)  # a server ends by itself when its input does
    keeper.keep(linger=False)
    os._exit(keeper.code or 0)


def main() -> None:
    if sys.argv[1] == SERVE:
        serve(sys.argv[2:])
    line = int(sys.argv[1])
    os.set_inheritable(line, False)
    if sys.platform == "linux":
        import ctypes  # noqa: F401  while there is nothing else to do
    if not os.read(line, 1):
        return
    with open(int(sys.argv[2]), "rb") as file:
        orders = marshal.load(file)
    keeper = _KIND(line)
    try:
        if sys.platform == "linux":
            _set_up_linux(orders["namespaces"], orders["confined"])
        os.chdir(orders["folder"])
        keeper.start(orders["argv"], orders["environment"])
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr, flush=True)
        keeper.code, left = 126, 0
    else:
        left = keeper.keep(orders["linger"])
    with contextlib.suppress(OSError):
        os.write(line, f"{137 if keeper.code is None else keeper.code} {left}".encode())
    os._exit(0)


if __name__ == "__main__":
    main()
