"""One Codex thread: what it says goes to the overseer, and what it asks is answered from there."""

import asyncio
from contextlib import suppress

from workbench.agents.codex import items
from workbench.agents.codex.wire import Refusal, Wire
from workbench.api.agent import Allow, Call, Conversation, Overseer
from workbench.core.messages import Json
from workbench.core.money import Usage

_APPROVALS = ("item/commandExecution/requestApproval", "item/fileChange/requestApproval")
_THINKING = ("item/reasoning/summaryTextDelta", "item/reasoning/textDelta")
# While one of its questions is open it holds back every command's result, and it has no setting against parallel calls.
_ONE_CALL = "Make one tool call in each reply, since parallel ones are slow here. One command may do several things."
# Nobody is there to fill in a form, and the sandbox is ours to widen.
_DECLINED: dict[str, Json] = {
    "item/tool/requestUserInput": {"answers": {}},
    "item/permissions/requestApproval": {"permissions": {}, "scope": "turn"},
    "mcpServer/elicitation/request": {"action": "decline"},
}


class Thread:
    def __init__(self, wire: Wire, conversation: Conversation, overseer: Overseer) -> None:
        self._wire, self._conversation, self._overseer = wire, conversation, overseer
        self._id, self._model = "", conversation.model
        self._items: dict[str, Json] = {}  # that have started and not ended
        self._asked: dict[str, Call] = {}
        self._streamed: set[str] = set()
        self._responses = Usage()
        self._turn: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        wire.on_notice, wire.on_request = self._notice, self._request

    async def start(self) -> None:
        parameters = {
            "cwd": str(self._conversation.folder),
            "developerInstructions": f"{self._conversation.system}\n\n{_ONE_CALL}",
            "approvalPolicy": "untrusted",
            "approvalsReviewer": "user",
            "sandbox": "danger-full-access",  # it is in ours, and its own cannot be nested there
            "ephemeral": True,
            "experimentalRawEvents": True,  # for the usage of a reply before its calls have run
        }
        started = await self._wire.request("thread/start", parameters)
        self._id, self._model = started["thread"]["id"], started.get("model")
        if (policy := started.get("approvalPolicy")) != "untrusted":
            raise Refusal(
                f"thread/start: its managed settings force the approval policy {policy!r}, so it would not ask"
            )

    async def turn(self, message: str) -> Json:
        """Returns the turn once it has ended."""
        self._turn = asyncio.get_running_loop().create_future()
        await self._wire.request("turn/start", {"threadId": self._id, "input": [{"type": "text", "text": message}]})
        return await self._wire.until(self._turn)

    def _notice(self, method: str, about: Json) -> None:
        if method == "item/agentMessage/delta" or method in _THINKING:
            self._streamed.add(about["itemId"])
            self._overseer.say("thinking" if method in _THINKING else "text", about["delta"])
        elif method == "item/reasoning/summaryPartAdded" and about["itemId"] in self._streamed:
            self._overseer.say("thinking", "\n\n")
        elif method == "item/started":
            self._items[about["item"]["id"]] = about["item"]
        elif method == "item/completed":
            self._completed(about["item"])
        elif method == "rawResponse/completed" and about.get("usage"):
            self._responses += items.usage_of(about["usage"])
            self._overseer.used(self._responses, model=self._model)
        elif method == "thread/tokenUsage/updated":
            total = items.usage_of(about["tokenUsage"]["total"])
            self._overseer.used(max(total, self._responses, key=lambda usage: usage.total), model=self._model)
        elif method == "model/rerouted":
            self._model = about.get("toModel", self._model)
        elif method == "turn/completed" and about["threadId"] == self._id and not self._turn.done():
            self._turn.set_result(about["turn"])

    def _completed(self, item: Json) -> None:
        self._items.pop(item["id"], None)
        if item["id"] in self._streamed:
            self._streamed.remove(item["id"])
        elif item["type"] == "agentMessage":
            self._overseer.say("text", item["text"])
        elif item["type"] == "reasoning":
            self._overseer.say("thinking", "\n\n".join(item.get("summary") or item.get("content") or ()))
        elif call := self._asked.pop(item["id"], None) or self._call(item):
            self._overseer.ended(call, items.result_of(item))

    def _call(self, item: Json) -> Call | None:
        server = self._conversation.server
        return items.call_of(item, self._conversation.folder, server.name if server else None)

    async def _request(self, method: str, about: Json) -> Json | None:
        if method not in _APPROVALS:
            return _DECLINED.get(method)
        item = self._items.get(about["itemId"], {})
        if about.get("command"):  # the request's own words count, and may be a second question about one item
            key = about.get("approvalId") or about["itemId"]
            item = {"type": "commandExecution", "id": key, "command": about["command"], "cwd": about.get("cwd")}
        call = self._call(item) if item else None
        if call is None or about.get("kind") == "writeStdin":  # what cannot be judged does not run
            return {"decision": "decline"}
        self._asked[call.id] = call
        answer = await self._overseer.ask(call)
        if isinstance(answer, Allow):
            return {"decision": "accept"}
        # A refusal carries no words, but these reach the model with it.
        steer = {
            "threadId": self._id,
            "expectedTurnId": about["turnId"],
            "input": [{"type": "text", "text": answer.text}],
        }
        with suppress(Refusal):  # the turn has ended
            await self._wire.request("turn/steer", steer)
        return {"decision": "decline"}
