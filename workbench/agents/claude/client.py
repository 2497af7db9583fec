"""The SDK's client, on a process that we have started in the sandbox."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from workbench.agents.claude.launch import DAY_SECONDS
from workbench.agents.claude.translation import Translator
from workbench.api.agent import Child, Deny, Overseer
from workbench.api.model import ModelError
from workbench.core.messages import Json


class _Pipes:
    """The SDK's `Transport`. Records are translated as they are read, so that no hook overtakes one."""

    def __init__(self, child: Child, translator: Translator) -> None:
        self._child, self._translator = child, translator
        self.failure: ModelError | None = None

    async def read_messages(self) -> AsyncIterator[Json]:
        async for line in self._child.stdout:
            if line.startswith(b"{"):
                record = json.loads(line)
                try:
                    self._translator.record(record)
                except ModelError as failure:
                    self.failure = failure
                if record.get("type") != "stream_event":
                    yield record
        raise ConnectionError(f"it ended with exit code {await self._child.wait()}.")

    async def write(self, data: str) -> None:
        self._child.stdin.write(data.encode())
        await self._child.stdin.drain()

    def is_ready(self) -> bool:
        return not self._child.stdin.is_closing()

    async def connect(self) -> None:
        """It runs already."""

    async def end_input(self) -> None:
        self._child.stdin.close()

    close = end_input


async def converse(child: Child, first: str, translator: Translator, overseer: Overseer) -> None:
    import claude_agent_sdk as sdk  # an extra, which may not be installed

    async def can_use_tool(tool: str, given: Json, context: Any) -> Any:
        answer = await translator.permit(context.tool_use_id, tool, given)
        if isinstance(answer, Deny):
            return sdk.PermissionResultDeny(message=answer.text)
        return sdk.PermissionResultAllow(updated_input=answer)

    def hook(answer: Callable[[Json], Awaitable[Json]], **more: Any) -> list[Any]:
        def called(given: Any, _call_id: object, _context: object) -> Any:
            return answer(given)

        return [sdk.HookMatcher(hooks=[called], timeout=DAY_SECONDS, **more)]

    options = sdk.ClaudeAgentOptions(
        can_use_tool=can_use_tool,
        hooks={
            "PreToolUse": hook(translator.before, on_failure="block"),
            "PostToolUse": hook(translator.after),
            "PostToolUseFailure": hook(translator.after),
        },
        verbatim_prompts=True,  # or an @path in a briefing would read that file, past the rules
    )
    pipes: Any = _Pipes(child, translator)
    message: str | None = first
    async with sdk.ClaudeSDKClient(options, transport=pipes) as client:
        while message is not None:
            await client.query(message)
            async for _ in client.receive_response():
                pass
            if pipes.failure:
                raise pipes.failure
            message = None if translator.spent else await overseer.idle()
