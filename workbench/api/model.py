"""What the engine needs from a language model."""

from collections.abc import Callable
from typing import Protocol

from workbench.core.errors import WorkbenchError
from workbench.core.messages import Delta, ProviderProblem, Reply, Request


class ModelError(WorkbenchError):
    def __init__(
        self,
        problem: ProviderProblem,
        message: str,
        *,
        retry_after: float | None = None,
        billed: bool = False,
        context_window: int | None = None,
    ) -> None:
        super().__init__(message)
        self.problem: ProviderProblem = problem
        self.retry_after = retry_after  # seconds, when the provider said so
        self.billed = billed  # the provider may have begun to generate, so the call may cost money
        self.context_window = context_window  # when a "context" error names it


class Model(Protocol):
    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        """Makes one attempt. Every failure is a ModelError; the engine alone retries."""

    async def close(self) -> None: ...
