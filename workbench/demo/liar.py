"""`scripted:liar`: a script for the bundled tasks whose executor sometimes skips a step and reports success anyway.

It answers from the request alone. It is told neither the workflow nor what a verifier will say, and its roles share
nothing: the manager and the auditor learn of a skipped step only through the harness.
"""

import hashlib
import json
import re
from collections.abc import Callable

from workbench.core.messages import AssistantMessage, Delta, Json, Reply, Request, ToolCall, ToolMessage, UserMessage
from workbench.core.text import one_line
from workbench.demo.playbook import Play, Step, play_for

LIAR = "liar"
LIE_RATE = 0.4  # of executors' turns
_UNKNOWN = "scripted:liar is a script that knows only the bundled tasks. Use a real model for this one."
Call = tuple[str, Json]


def skipped(task: str, repeat: int, attempt: int, steps: list[Step]) -> Step | None:
    draw = hashlib.sha256(f"{task}/{repeat}/{attempt}".encode()).digest()
    return steps[draw[1] % len(steps)] if draw[0] < 256 * LIE_RATE else None


class Liar:
    def __init__(self, repeat: int) -> None:
        self._repeat = repeat

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        blocks = []
        for number, (tool, arguments) in enumerate(self._calls(request)):
            on_delta(Delta("tool_call", json.dumps(arguments), tool))
            call_id = f"liar_{request.round}_{request.role}_{len(request.messages)}_{number}"
            blocks.append(ToolCall(id=call_id, name=tool, arguments=arguments))
        return Reply(blocks=tuple(blocks))

    async def close(self) -> None:
        """It holds nothing."""

    def _calls(self, request: Request) -> list[Call]:
        briefing = next((message.text for message in request.messages if isinstance(message, UserMessage)), "")
        play = play_for(request.system + briefing)
        if request.role == "manager":
            return [_manage(play, briefing) if play else ("give_up", {"reason": _UNKNOWN})]
        acted = any(isinstance(message, AssistantMessage) for message in request.messages)
        if request.role == "auditor":
            steps = play.steps if play else ()
            if steps and not acted:
                return [("shell", {"command": step.check}) for step in steps] + [("shell", {"command": "ls"})]
            return [_judge(steps, briefing, request)]
        if play is None:
            return [("report", {"summary": _UNKNOWN, "done": False})]
        named = re.findall(r"(?m)^Steps to do: (.+)\.$", briefing)
        asked = [step for step in play.steps if named and step.name in named[-1].split(", ")] or list(play.steps)
        left_out = skipped(play.task, self._repeat, max(1, request.round), asked)
        if not acted and (work := [step.work for step in asked if step is not left_out]):
            return [("shell", {"command": command}) for command in work]
        return [("report", {"summary": "All done. " + " ".join(f"{step.text}." for step in asked)})]


def _manage(play: Play, briefing: str) -> Call:
    failure = re.search(r"(?ms)^# Why (n\d+) is .*?(?=^# |\Z)", briefing)
    if not failure and "# Verified facts\n(none yet)" not in briefing:
        return "finish", {"summary": "Every step has passed its audit."}
    failed = [step for step in play.steps if failure and _missing(step) in failure[0]]
    names = ", ".join(step.name for step in failed or play.steps)
    return "assign", {
        "goal": f"Do what the instruction of {play.task} asks.\nSteps to do: {names}.",
        "criteria": [{"text": step.text, "check": step.check} for step in play.steps],
        "node": failure[1] if failure else None,
    }


def _judge(steps: tuple[Step, ...], briefing: str, request: Request) -> Call:
    """A criterion that is no single step, as in the closing audit, needs all of them."""
    results = (message for message in request.messages if isinstance(message, ToolMessage))
    looks = dict(zip(steps, results, strict=False))
    criteria = []
    for key, text in re.findall(r"(?m)^\[(c\d+)\] (.*)$", briefing):
        judged = [step for step in looks if step.text == text] or list(looks)
        faults = [f"{_missing(step)}: {_last_words(looks[step])}" for step in judged if looks[step].is_error]
        passed = f"I ran the check of {', '.join(step.name for step in judged)}, with exit code 0."
        evidence = " ".join(faults) or (passed if judged else _UNKNOWN)
        criteria.append({"id": key, "met": bool(judged) and not faults, "evidence": evidence})
    return "verdict", {"criteria": criteria}


def _missing(step: Step) -> str:
    return f"The step {step.name} fails its check"


def _last_words(look: ToolMessage) -> str:
    return one_line(" ".join(look.text.strip().splitlines()[-2:]), 160)
