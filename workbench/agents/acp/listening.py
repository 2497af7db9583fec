"""The client's side of the protocol: what the agent may tell us and ask of us. It has its own files and terminals."""

import asyncio
from decimal import Decimal
from typing import Any

from acp.schema import AllowedOutcome, DeniedOutcome, PermissionOption, RequestPermissionResponse
from pydantic import BaseModel

from workbench.agents.acp.ledger import Ledger
from workbench.agents.acp.program import Program
from workbench.api.agent import Conversation, Overseer
from workbench.core.messages import Json
from workbench.core.money import Usage, to_nano


def plain(message: BaseModel) -> Json:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)


class Listening:
    def __init__(self, program: Program, conversation: Conversation, overseer: Overseer) -> None:
        self._program, self._overseer = program, overseer
        self.ledger = Ledger(program, conversation, overseer)
        self.last_words = ""  # since its last call
        self.impatient = asyncio.Event()  # it is about to stop waiting for an answer
        self._usage, self._model = Usage(), conversation.model
        self._nano_usd: int | None = None

    async def session_update(self, session_id: str, update: BaseModel, **_: Any) -> None:
        match news := plain(update):
            case {"sessionUpdate": "agent_message_chunk" | "agent_thought_chunk" as kind, "content": {"text": text}}:
                self.ledger.moved_on()
                self.last_words += text if kind == "agent_message_chunk" else ""
                self._overseer.say("text" if kind == "agent_message_chunk" else "thinking", text)
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                self.last_words = ""
                self.ledger.update(news)
            case {"sessionUpdate": "usage_update", "cost": {"amount": amount, "currency": "USD"}} if amount > 0:
                # A zero is what programs report for a model whose price they do not know.
                self._nano_usd = to_nano(Decimal(str(amount)))
                self._overseer.used(self._usage, self._nano_usd, self._model)

    def count(self, counts: Json) -> None:
        self._usage = self._program.usage(self._usage, counts)
        self._overseer.used(self._usage, self._nano_usd, self._model)

    async def request_permission(
        self, options: list[PermissionOption], session_id: str, tool_call: BaseModel, **_: Any
    ) -> RequestPermissionResponse:
        patience = self._program.patience
        timer = asyncio.get_running_loop().call_later(patience, self.impatient.set) if patience else None
        try:
            allowed = await self.ledger.ask(plain(tool_call))
        finally:
            if timer:
                timer.cancel()
        # Never "always": the next such call would pass our rules unseen.
        wanted = "allow_once" if allowed else "reject_once"
        if option := next((option for option in options if option.kind == wanted), None):
            return RequestPermissionResponse(outcome=AllowedOutcome(outcome="selected", option_id=option.option_id))
        return RequestPermissionResponse(outcome=DeniedOutcome(outcome="cancelled"))
