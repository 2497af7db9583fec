"""The demo's scripted model. It keeps no state, so a paused or restarted run finds its place again."""

import asyncio
import json
import re
import tomllib
from collections.abc import Callable
from functools import cache
from typing import Literal

from workbench.core.messages import AssistantMessage, Delta, Json, Reply, Request, Text, Thinking, ToolCall, ToolMessage
from workbench.core.text import one_line
from workbench.resources import resource

PACED, INSTANT = "demo", "demo-instant"
_PIECE, _PIECE_SECONDS, _PAUSE_SECONDS = 8, 0.02, 0.5
_OFF_SCRIPT = "The demo's model is a script, and the script has no more to say. Start a new run on a real model."


@cache
def script() -> Json:
    return tomllib.loads(resource("demo", "script.toml").read_text(encoding="utf-8"))


class ScriptedModel:
    def __init__(self, name: str) -> None:
        self._paced = name == PACED

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        turn = (_round(request), request.role)
        steps = [step for step in script()["step"] if (step["round"], step["role"]) == turn]
        place = sum(isinstance(message, AssistantMessage) for message in request.messages)
        step = steps[place] if place < len(steps) else _off_script(request)
        blocks: list[Text | Thinking | ToolCall] = []
        blocks += [Thinking(text=step["think"])] if "think" in step else []
        blocks += [Text(text=step["say"])] if "say" in step else []
        for number, call in enumerate(step["call"]):
            arguments = {name: value for name, value in call.items() if name != "tool"}
            arguments = _verdict(request, arguments) if call["tool"] == "verdict" else arguments
            call_id = f"demo_{request.round}_{request.role}_{place}_{number}"
            blocks.append(ToolCall(id=call_id, name=call["tool"], arguments=arguments))
        for block in blocks:
            if isinstance(block, ToolCall):
                await self._stream("tool_call", json.dumps(block.arguments), block.name, on_delta)
            else:
                await self._stream(block.type, block.text, "", on_delta)
        return Reply(blocks=tuple(blocks))

    async def close(self) -> None:
        """It holds nothing."""

    async def _stream(
        self, kind: Literal["text", "thinking", "tool_call"], text: str, tool: str, on_delta: Callable[[Delta], None]
    ) -> None:
        if not self._paced:
            on_delta(Delta(kind, text, tool))
            return
        piece = _PIECE * (3 if tool else 1)
        for start in range(0, len(text), piece):
            on_delta(Delta(kind, text[start : start + piece], tool))
            await asyncio.sleep(_PIECE_SECONDS)
        await asyncio.sleep(_PAUSE_SECONDS)


def _opening(request: Request) -> str:
    return request.messages[0].text if not isinstance(request.messages[0], AssistantMessage) else ""


def _round(request: Request) -> int:
    detour = script()["detour"]
    needless = request.round == detour["round"] and not any(sign in _opening(request) for sign in detour["signs"])
    return request.round + int(needless)


def _off_script(request: Request) -> Json:
    calls = {
        "manager": {"tool": "give_up", "reason": _OFF_SCRIPT},
        "executor": {"tool": "report", "summary": _OFF_SCRIPT},
        "auditor": {"tool": "verdict", "evidence": []},
    }
    return {"call": [calls[request.role]]}


def _verdict(request: Request, scripted: Json) -> Json:
    """The words are scripted. Whether a criterion is met follows from what really happened."""
    opening = _opening(request)
    look = next((message for message in reversed(request.messages) if isinstance(message, ToolMessage)), None)
    seen = one_line(re.sub(r"(?im)^\W*exit code \d+\W*$", "", look.text), 300) if look else ""
    changed = re.findall(r"(?m)^(?:added|modified|deleted) (.+)$", opening)
    criteria = []
    for place, key in enumerate(re.findall(r"(?m)^\[(c\d+)\]", opening)):
        if place >= len(scripted["evidence"]):
            criteria.append({"id": key, "met": False, "evidence": _OFF_SCRIPT})
            continue
        met = key in scripted.get("by_check", ()) or bool(look and not look.is_error)
        if folder := scripted.get("unchanged", {}).get(key):
            met = not any(path.startswith(folder) for path in changed)
        evidence = scripted["evidence"][place].format(seen=seen, changed=", ".join(changed))
        criteria.append({"id": key, "met": met, "evidence": evidence})
    return {"criteria": criteria}
