"""A conversation with no run around it, in which a backend tries its program for `doctor`."""

import asyncio
import tempfile
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.agents.logins import Logins
from workbench.api.agent import Backend, Child, Conversation, Probe
from workbench.core.errors import WorkbenchError
from workbench.core.text import one_line
from workbench.system import shell
from workbench.system.children import Family, heading_a_family
from workbench.workspace.environment import recordable
from workbench.workspace.running.orphans import MARK, end_marked

_SECONDS = 55


@dataclass(frozen=True)
class _Child:
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    process: asyncio.subprocess.Process
    family: Family
    log: Path

    def errors(self) -> str:
        return self.log.read_bytes()[-4000:].decode(errors="replace").strip()

    async def wait(self) -> int:
        return await self.process.wait()


async def probe_by(
    backend: Backend, environment: Mapping[str, str], attempt: Callable[[Conversation], Awaitable[Probe]], mend: str
) -> Probe:
    """The program gets what a run would give it. Having no sandbox, it also gets a home folder of its own."""
    theirs, mark, children = recordable(environment), uuid.uuid4().hex, list[_Child]()
    try:
        needs = await asyncio.to_thread(backend.needs, theirs)
    except WorkbenchError as problem:
        cause, _, rest = str(problem).partition(". ")
        return Probe(problem=f"{cause}.", mend=rest)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, open(Path(scratch, "errors"), "ab") as log:
        root = Path(scratch).resolve()
        for name in ("home", "work", "private"):
            (root / name).mkdir()
        own = {name: value for name, value in theirs.items() if not name.startswith("XDG_")}
        own |= {**needs.environment, **shell.home_folder(root / "home"), MARK: mark}

        async def spawn(argv: Sequence[str], environment: Mapping[str, str] | None = None) -> Child:
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(
                *shell.as_under_bash(argv), stdin=pipe, stdout=pipe, stderr=log, limit=1 << 26,
                cwd=root / "work", env={**own, **(environment or {})}, **heading_a_family(),
            )  # fmt: skip
            assert process.stdin and process.stdout
            children.append(_Child(process.stdin, process.stdout, process, Family(process.pid), Path(log.name)))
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
                child.family.kill()
                child.stdin.close()
            await asyncio.to_thread(end_marked, mark)
            await asyncio.gather(*(child.wait() for child in children))
            logins.sync()
