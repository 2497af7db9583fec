"""One running command and all its descendants, as the worker's event loop sees them."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.workspace.running.orphans import end_marked

_LONGEST_ARGUMENT = 100_000  # Linux takes 128 KiB
_STOP_SECONDS = 0.7


def shell_script(command: str) -> str:
    """The command arrives on standard input. So it may be long, and `pgrep -f` finds no wrapper that names it."""
    short = len(command.encode(errors="replace")) < _LONGEST_ARGUMENT
    run = 'exec -a bash "$BASH" -c' if short else "eval"
    return f"IFS= read -r -d '' __command; exec </dev/null; {run} \"$__command\""


@dataclass(frozen=True)
class Launch:
    """How to start a shell that runs `shell_script`."""

    argv: Sequence[str]
    folder: str
    environment: Mapping[str, str]
    confined: bool = False
    namespaces: Sequence[int] = ()  # open namespaces to join first
    streams: tuple[int, int] | None = None  # pipes for the command's input and output; its errors still go to the sink


@dataclass(frozen=True)
class Ending:
    code: int
    started: bool  # False: the sandbox or the shell failed first, and the output says why
    left_behind: int = 0  # processes that outlived the command, and were ended


class Process(ABC):
    """Starts at once. One that lingers lasts until its last descendant ends, not only the command."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self.ended = asyncio.create_task(self._watch())

    async def wait(self, seconds: float | None) -> Ending | None:
        """None when it still runs after that long."""
        await asyncio.wait([self.ended], timeout=seconds)
        return self.ended.result() if self.ended.done() else None

    async def stop(self) -> Ending:
        self._order_to_stop()
        if await self.wait(_STOP_SECONDS) is None:
            await asyncio.to_thread(end_marked, self._mark)
        return await asyncio.shield(self.ended)

    @abstractmethod
    def _order_to_stop(self) -> None: ...

    @abstractmethod
    async def _watch(self) -> Ending: ...
