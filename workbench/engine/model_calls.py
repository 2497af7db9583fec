"""Calls a model once, and records what it said or why it did not."""

import asyncio
import json
import random
import time

from workbench.api.journal import Host, Objects
from workbench.api.model import ModelError
from workbench.core import sizes
from workbench.core.actions import CallModel
from workbench.core.budget import worst_cost
from workbench.core.compaction import transcript
from workbench.core.events import Event, ModelFailed, ModelReplied, ModelRequested, RunHeld
from workbench.core.history import History
from workbench.core.messages import Delta, Reply, Request, ToolSpec, UserMessage
from workbench.core.money import Usage
from workbench.core.state import State
from workbench.engine.briefing import prompt
from workbench.engine.faults import boundary
from workbench.engine.recorder import Recorder

LONGEST_BACKOFF = 120.0
# Keep-alive pings satisfy a socket's time-out, so a stream that never says anything needs a limit of its own.
LONGEST_SILENCE = 1800.0
_MEND = {
    "auth": "Mend the key, and resume.",
    "quota": "Add credit or raise the quota, and resume.",
    "rejected": "Mend the cause, and resume.",
}


async def call_model(recorder: Recorder, host: Host, objects: Objects, action: CallModel) -> None:
    model = await host.model(action.model)
    price = action.model.price
    intent = ModelRequested(
        role=action.role,
        purpose=action.purpose,
        model=action.model.id,
        reserved=action.reserve,
        reserved_nano_usd=worst_cost(price, action.reserve) if price else None,
    )
    recorder.commit(intent)
    request = build_request(recorder.state, recorder.history, objects, intent)
    began = time.monotonic()
    try:
        async with asyncio.timeout(LONGEST_SILENCE) as silence:

            def on_delta(delta: Delta) -> None:
                silence.reschedule(asyncio.get_running_loop().time() + LONGEST_SILENCE)
                host.show(delta)

            reply = await model.reply(request, on_delta)
    except TimeoutError:
        stalled = ModelError("transient", f"{action.model.id} said nothing for {LONGEST_SILENCE:.0f} s.", billed=True)
        recorder.commit(*_failure(recorder.state, intent, stalled))
    except ModelError as error:
        recorder.commit(*_failure(recorder.state, intent, error))
    else:
        boundary("replied")
        recorder.commit(_success(recorder.state, action, reply, time.monotonic() - began))


def build_request(state: State, history: History, objects: Objects, intent: ModelRequested) -> Request:
    assert state.turn and history.start
    limit, planned = intent.reserved.output_tokens, state.turn.context.summarising
    if intent.purpose == "summary" and planned:
        text = UserMessage(transcript(history, planned.through, state.window(intent.role)))
        return Request(prompt("summary"), (text,), (), limit, role=intent.role, round=state.round)
    tools = tuple(ToolSpec.model_validate(spec) for spec in json.loads(objects.get(history.start.tools_ref)))
    system = objects.get(history.start.system_ref).decode()
    return Request(system, history.messages(), tools, limit, history.start.system_ref[:32], intent.role, state.round)


def lost_call(intent: ModelRequested, why: str) -> ModelFailed:
    """Nobody knows what it cost, so it is charged the most that it can have."""
    return ModelFailed(
        role=intent.role,
        purpose=intent.purpose,
        model=intent.model,
        problem="interrupted",
        message=why,
        usage=intent.reserved,
        nano_usd=intent.reserved_nano_usd,
        estimated=True,
    )


def backoff(failures: int, retry_after: float | None) -> float:
    if retry_after is not None and retry_after > 0:
        return retry_after + random.uniform(0, min(retry_after / 10, 5))
    return min(2.0 ** min(failures, 10), LONGEST_BACKOFF) * random.uniform(0.5, 1)


def _success(state: State, action: CallModel, reply: Reply, seconds: float) -> ModelReplied:
    assert state.turn
    reading = sizes.estimate(state.turn.context) if action.purpose == "turn" else action.reserve.input_tokens // 3
    usage = reply.usage or Usage(
        input_tokens=min(reading, action.reserve.input_tokens),
        output_tokens=min(sizes.of_blocks(reply.blocks) // sizes.BYTES_PER_TOKEN, action.reserve.output_tokens),
    )
    return ModelReplied(
        role=action.role,
        purpose=action.purpose,
        model=action.model.id,
        blocks=reply.blocks,
        stop=reply.stop,
        usage=usage,
        nano_usd=action.model.price.cost(usage) if action.model.price else None,
        estimated=reply.usage is None,
        seconds=round(seconds, 3),
    )


def _failure(state: State, intent: ModelRequested, error: ModelError) -> list[Event]:
    assert state.turn
    transient = error.problem == "transient"
    free = {} if error.billed else {"usage": Usage(), "nano_usd": 0, "estimated": False}
    failed = lost_call(intent, str(error)).model_copy(
        update={
            "problem": error.problem,
            "retry_at": time.time() + backoff(state.turn.failures, error.retry_after) if transient else None,
            "context_window": error.context_window,
            **free,
        }
    )
    # A summary that the provider will not write is done without.
    if error.problem not in _MEND or (error.problem == "rejected" and intent.purpose == "summary"):
        return [failed]
    return [failed, RunHeld(reason="provider", detail=f"{error} {_MEND[error.problem]}")]
