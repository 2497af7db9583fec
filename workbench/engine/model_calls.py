"""Calls a model once, and records what it said or why it did not."""

import asyncio
import json
import random
import time
from dataclasses import replace

from workbench.api.journal import Host, Objects
from workbench.api.model import ModelError
from workbench.core import agents
from workbench.core.actions import CallModel
from workbench.core.budget import worst_cost
from workbench.core.deciding import remembering, research, sizes
from workbench.core.deciding.compaction import transcript
from workbench.core.events import Billed, Event, ModelFailed, ModelReplied, ModelRequested, RunHeld
from workbench.core.history import History
from workbench.core.messages import Delta, Reply, Request, ToolSpec, UserMessage
from workbench.core.money import Usage
from workbench.core.state import State
from workbench.core.text import excerpt
from workbench.engine.briefing import prompt
from workbench.engine.faults import boundary
from workbench.engine.recorder import Recorder
from workbench.engine.shared_caps import within_shared_caps

LONGEST_BACKOFF = 120.0
# Keep-alive pings satisfy a socket's time-out, so a stream that never says anything needs a limit of its own.
LONGEST_SILENCE = 1800.0
_MEND = {
    "auth": "Mend the key, and resume.",
    "quota": "Add credit or raise the quota, and resume.",
    "rejected": "Mend the cause, and resume.",
}


async def call_model(recorder: Recorder, host: Host, objects: Objects, action: CallModel) -> None:
    state = recorder.state
    model = await host.model(action.model)
    if recorder.state is not state:
        return  # the person spoke meanwhile, so the call is decided again
    reserve, price = await within_shared_caps(recorder, host, action), action.model.price
    if reserve is None:
        return
    action = replace(action, reserve=reserve)
    intent = ModelRequested(
        role=action.role,
        purpose=action.purpose,
        model=action.model.id,
        reserved=reserve,
        reserved_nano_usd=worst_cost(price, reserve) if price else 0 if action.model.agent else None,
        words=tuple(state.words()),
        digest=state.turn.digest if state.turn else "",
    )
    recorder.commit(intent)
    request = build_request(recorder.state, recorder.history, objects, intent)
    began = time.monotonic()
    try:
        async with asyncio.timeout(LONGEST_SILENCE) as silence:

            def on_delta(delta: Delta) -> None:
                silence.reschedule(asyncio.get_running_loop().time() + LONGEST_SILENCE)
                if not request.search:
                    host.show(delta)

            reply = await model.reply(request, on_delta)
    except TimeoutError:
        stalled = ModelError("transient", f"{action.model.id} said nothing for {LONGEST_SILENCE:.0f} s.", billed=True)
        close_call(recorder, host, *_failure(recorder.state, intent, stalled))
    except ModelError as error:
        close_call(recorder, host, *_failure(recorder.state, intent, error))
    else:
        boundary("replied")
        found = [research.search_result(recorder.state, reply)] if request.search else []
        close_call(recorder, host, _success(recorder.state, action, reply, time.monotonic() - began), *found)


def close_call(recorder: Recorder, host: Host, *events: Event) -> None:
    intent, bill = recorder.state.in_flight, events[0]
    recorder.commit(*events)
    if isinstance(intent, ModelRequested) and intent.reserved_nano_usd and isinstance(bill, Billed):
        host.settle(bill.nano_usd or 0)
    elif isinstance(bill, Billed) and bill.nano_usd:
        host.charge(bill.nano_usd, recorder.state.pool)


def build_request(state: State, history: History, objects: Objects, intent: ModelRequested) -> Request:
    if intent.purpose == "memory":
        return _memory_request(state, intent)
    assert state.turn and history.start
    limit, planned = intent.reserved.output_tokens, state.turn.context.summarising
    if intent.purpose == "search":
        query = UserMessage(str(state.turn.queue[0].call.arguments["query"]))
        system = prompt("search", constraints=state.config.constraints)
        return Request(system, (query,), (), limit, role=intent.role, round=state.round, search=True)
    if intent.purpose == "summary" and planned:
        text = UserMessage(transcript(history, planned.through, state.window(intent.role)))
        said = (UserMessage(words) for words in state.words().values())
        return Request(
            prompt("summary", constraints=state.config.constraints),
            (text, *said),
            (),
            limit,
            role=intent.role,
            round=state.round,
        )
    tools = tuple(ToolSpec.model_validate(spec) for spec in json.loads(objects.get(history.start.tools_ref)))
    system = objects.get(history.start.system_ref).decode()
    seat = agents.seat(state, state.turn) if state.model(intent.role).agent else None
    messages, cache_key = history.messages(state.words()), history.start.system_ref[:32]
    return Request(system, messages, tools, limit, cache_key, intent.role, state.round, seat)


def _memory_request(state: State, intent: ModelRequested) -> Request:
    due = state.agenda.drafting
    assert due
    system = prompt(
        "remember", level=due.level, goal=excerpt(state.config.goal, 2000), constraints=state.config.constraints
    )
    texts = ("\n".join(remembering.line(part, state.config.zone) for part in due.parts), *state.words().values())
    return Request(
        system, tuple(map(UserMessage, texts)), (), intent.reserved.output_tokens, role="manager", round=state.round
    )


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
    price = action.model.price
    reading = (
        sizes.estimate(state.turn.context)
        if state.turn and action.purpose == "turn"
        else action.reserve.input_tokens // 3
    )
    usage = reply.usage or Usage(
        input_tokens=min(reading, action.reserve.input_tokens),
        output_tokens=min(sizes.of_blocks(reply.blocks) // sizes.BYTES_PER_TOKEN, action.reserve.output_tokens),
        searches=action.reserve.searches,
    )
    return ModelReplied(
        role=action.role,
        purpose=action.purpose,
        model=action.model.id,
        blocks=reply.blocks,
        stop=reply.stop,
        usage=usage,
        nano_usd=price.cost(usage) if price and not action.model.agent else reply.nano_usd,
        estimated=reply.usage is None or reply.estimated,
        seconds=round(seconds, 3),
    )


def _failure(state: State, intent: ModelRequested, error: ModelError) -> list[Event]:
    transient = error.problem == "transient"
    free = {} if error.billed else {"usage": Usage(), "nano_usd": 0, "estimated": False}
    failed = lost_call(intent, str(error)).model_copy(
        update={
            "problem": error.problem,
            "retry_at": time.time() + backoff(state.turn.failures, error.retry_after)
            if transient and state.turn
            else None,
            "context_window": error.context_window,
            **free,
        }
    )
    if intent.purpose == "search":  # the model decides whether to try again
        return [failed.model_copy(update={"retry_at": None}), research.search_result(state, str(error))]
    # A summary that the provider will not write is done without.
    if error.problem not in _MEND or not state.turn or (error.problem == "rejected" and intent.purpose == "summary"):
        return [failed]
    said = str(error) if str(error).endswith((".", "!", "?")) else f"{error}."
    return [failed, RunHeld(reason="provider", detail=f"{said} {_MEND[error.problem]}")]
