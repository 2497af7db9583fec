"""A conversation with no run around it, in which a backend tries its program for `doctor`."""

import asyncio
import os
import signal
import tempfile
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from workbench.agents.logins import Logins
from workbench.api.agent import Backend, Child, Conversation, Probe
from workbench.core.errors import WorkbenchError
from workbench.core.text import one_line
from workbench.workspace.environment import recordable
from workbench.workspace.orphans import MARK, end_marked

_SECONDS = 55


@dataclass(frozen=True)
class _Child:
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    process: asyncio.subprocess.Process
    log: IO[bytes]

    def errors(self) -> str:
        return os.pread(self.log.fileno(), 1 << 20, 0).decode(errors="replace")[-4000:].strip()

    async def wait(self) -> int:
        return await self.process.wait()


async def trial(
    backend: Backend, environment: Mapping[str, str], attempt: Callable[[Conversation], Awaitable[Probe]], mend: str
) -> Probe:
    """The program gets what a run would give it. Having no sandbox, it also gets a home folder of its own."""
    theirs, mark, children = recordable(environment), uuid.uuid4().hex, list[_Child]()
    try:
        needs = await asyncio.to_thread(backend.needs, theirs)
    except WorkbenchError as problem:
        cause, _, rest = str(problem).partition(". ")
        return Probe(problem=f"{cause}.", mend=rest)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, tempfile.TemporaryFile() as log:
        root = Path(scratch).resolve()
        for name in ("home", "work", "private"):
            (root / name).mkdir()
        own = {name: value for name, value in theirs.items() if not name.startswith("XDG_")}
        own |= {**needs.environment, "HOME": str(root / "home"), MARK: mark}

        async def spawn(argv: Sequence[str], environment: Mapping[str, str] | None = None) -> Child:
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(
                *argv, stdin=pipe, stdout=pipe, stderr=log, limit=1 << 26, start_new_session=True,
                cwd=root / "work", env={**own, **(environment or {})},
            )  # fmt: skip
            assert process.stdin and process.stdout
            children.append(_Child(process.stdin, process.stdout, process, log))
            return children[-1]

        logins = Logins(root / "private", needs.logins)
        logins.sync()
        try:
            async with asyncio.timeout(_SECONDS):
                return await attempt(
                    Conversation("auditor", "", "", root / "work", root / "private", spawn, None, needs, theirs)
                )
        except TimeoutError:
            return Probe(problem=f"{backend.title} did not answer within {_SECONDS} s.", mend=mend)
        except (WorkbenchError, OSError) as problem:
            return Probe(problem=one_line(str(problem), 900).removesuffix(f" {mend}"), mend=mend)
        finally:
            for child in children:
                with suppress(ProcessLookupError):
                    os.killpg(child.process.pid, signal.SIGKILL)
                child.stdin.close()
            await asyncio.to_thread(end_marked, mark)
            await asyncio.gather(*(child.wait() for child in children))
            logins.sync()
