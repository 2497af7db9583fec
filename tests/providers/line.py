"""A real model client joined to the loopback server."""

from dataclasses import replace

import pytest

from tests.support.model_server import Fault, ModelServer, Raw, Say, Seen, in_turn
from workbench.api.model import ModelError
from workbench.core.config import ModelChoice
from workbench.core.messages import AssistantMessage, Delta, Message, Reply, Request, ToolCall, ToolSpec, UserMessage
from workbench.providers.registry import open_model

KEY = "test-key-0123456789"
SHELL = ToolSpec(
    name="shell",
    description="Runs a command.",
    parameters={"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
)
GO = UserMessage("Go.")
REQUEST = Request(system="You are the executor.", messages=(GO,), tools=(SHELL,), max_output_tokens=16_000)
IMAGES = {"shot": b"PNG", "other": b"GIF"}


def only(*providers: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("provider", providers)


def calls(reply: Reply) -> list[tuple[str, str, dict]]:
    return [(block.id, block.name, block.arguments) for block in reply.blocks if isinstance(block, ToolCall)]


class Line:
    def __init__(self, provider: str, server: ModelServer) -> None:
        self.provider = provider
        self.server = server
        self.deltas: list[Delta] = []
        self.configure()

    def configure(self, key: str | None = KEY, read_timeout: float = 30, **choice: object) -> None:
        """Call it before the first request."""
        usual = {"provider": self.provider, "name": "test-model", "base_url": self.server.base_url(self.provider)}
        self.choice = ModelChoice(**usual | choice)
        self.model = open_model(self.choice, key, IMAGES.__getitem__, read_timeout=read_timeout)

    def answer(self, *answers: Say | Fault | Raw) -> None:
        self.server.answer = in_turn(*answers)

    async def ask(self, *messages: Message, **changes: object) -> Reply:
        return await self.model.reply(replace(REQUEST, messages=messages or (GO,), **changes), self.deltas.append)

    async def get(self, answer: Say | Raw | Fault) -> Reply:
        self.answer(answer)
        return await self.ask()

    async def failure(self, *answers: Fault | Raw) -> ModelError:
        if answers:
            self.answer(*answers)
        with pytest.raises(ModelError) as raised:
            await self.ask()
        return raised.value

    def logged(self, reply: Reply) -> AssistantMessage:
        """The reply as it comes back from the log."""
        return AssistantMessage(Reply.model_validate_json(reply.model_dump_json()).blocks, self.choice.id)

    @property
    def last(self) -> Seen:
        return self.server.requests[-1]

    @property
    def history(self) -> list[dict]:
        return self.last.body.get("messages") or self.last.body["input"]
