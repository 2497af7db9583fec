"""Keeps a foreground run's servers up after its work is over, for a grader that comes next."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from workbench.service.agent_workplace import AgentWorkplace
from workbench.system import signals

STAY = "WORKBENCH_STAY"  # asks for this, and names a file that the worker makes when its work is over


class StayingWorkplace(AgentWorkplace):
    async def close(self) -> None:
        """The run's end does not close it. The worker's does."""

    async def stay(self) -> None:
        """Until the last background process ends, or a signal comes."""
        dismissed = asyncio.Event()
        signals.on_stop(dismissed.set)
        Path(os.environ[STAY]).touch()
        while self.background() and not dismissed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(dismissed.wait(), 1)
