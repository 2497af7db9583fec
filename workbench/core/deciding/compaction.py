"""Making room in a full context: first drop old tool output, then summarise. The opening is never touched."""

import json
from collections.abc import Iterable
from dataclasses import replace

from workbench.core.deciding import sizes
from workbench.core.events import Event, OutputDropped, RunHeld, SummaryPlanned, TurnEnded
from workbench.core.history import History, Step
from workbench.core.messages import AssistantMessage, Message, Text, ToolCall, ToolMessage
from workbench.core.state import State, Turn
from workbench.core.text import excerpt, size

SUMMARY_TOKENS = 2000
NO_SUMMARY = "No summary could be written. Look at the workspace to see what is already done."
_SUMMARY_PROMPT_BYTES = 1500
_SHORTEST_CLIP = 400


def plan_compaction(state: State, turn: Turn, history: History, target: int) -> list[Event]:
    steps = [replace(step, results=dict(step.results)) for step in history.steps]
    fixed = turn.context.total_bytes - _weigh(steps)  # the prompt, the tools, the opening and any summary
    # When the opening alone is most of the target, half of the rest is still worth keeping.
    room = max(target - fixed, (target * 3 // 2 - fixed) // 2, 0)
    if turn.context.overflowed:
        room = min(room, _weigh(steps) // 2)

    through, weight = 0, _weigh(steps)
    for step in steps[:-1]:
        if weight <= room:
            break
        weight -= _weigh([step])
        step.drop_output()
        through, weight = step.seq, weight + _weigh([step])
    clip = _clip(steps[-1], room // 2) if steps and weight > room else None
    dropped = OutputDropped(role=turn.role, through=through, clip=clip, bytes_left=fixed + _weigh(steps))
    if _weigh(steps) <= room and (steps or not turn.context.overflowed):
        return [dropped]
    if not steps:
        return [_no_room(state, turn)]

    kept: list[Step] = []
    while len(kept) < len(steps) - 1 and _weigh([steps[-1 - len(kept)], *kept]) <= room * 2 // 3:
        kept.insert(0, steps[-1 - len(kept)])
    old = steps[: len(steps) - len(kept)]
    request = size(transcript(replace(history, steps=old), old[-1].seq, state.window(turn.role)))
    planned = SummaryPlanned(
        role=turn.role,
        through=old[-1].seq,
        request_bytes=request + _SUMMARY_PROMPT_BYTES + sum(size(text) + 2 for text in state.config.constraints),
        bytes_left=fixed - size(history.summary) + _weigh(kept) + 2 * sizes.PER_MESSAGE,
    )
    return [dropped, planned]


def transcript(history: History, through: int, window: int | None) -> str:
    """The steps as plain text for the summariser, in about half of the window."""
    limit = window or 100_000
    lines = [_line(message) for step in history.steps if step.seq <= through for message in step.messages()]
    earlier = f"# Summary of still earlier steps\n{history.summary}\n\n" if history.summary else ""
    task = excerpt(history.opening, limit // 4)
    return f"# The task\n{task}\n\n{earlier}# The steps\n{excerpt(chr(10).join(lines), limit)}"


def _no_room(state: State, turn: Turn) -> Event:
    window = state.window(turn.role)
    if window and (turn.window is None or window < turn.window * 0.9):
        return TurnEnded(role=turn.role, outcome="restarted", detail="The briefing is cut to the model's window.")
    model = state.model(turn.role).id
    detail = f"The {turn.role}'s briefing alone is too long for {model}. Give the model a larger context, and resume."
    return RunHeld(reason="provider", detail=detail)


def _clip(step: Step, room: int) -> int | None:
    limit = max(room // max(len(step.results), 1), _SHORTEST_CLIP)
    if all(len(result.text) <= limit for result in step.results.values()):
        return None
    step.clip_output(limit)
    return limit


def _weigh(steps: Iterable[Step]) -> int:
    return sum(_weight(message) for step in steps for message in step.messages())


def _weight(message: Message) -> int:
    if isinstance(message, AssistantMessage):
        return sizes.of_blocks(message.blocks)
    return sizes.of_result(message.text, len(message.images) if isinstance(message, ToolMessage) else 0)


def _line(message: Message) -> str:
    if not isinstance(message, AssistantMessage):
        return f"{'Result' if isinstance(message, ToolMessage) else 'Note'}: {excerpt(message.text, 1000)}"
    said = [f"Said: {excerpt(block.text, 1000)}" for block in message.blocks if isinstance(block, Text)]
    calls = [block for block in message.blocks if isinstance(block, ToolCall)]
    made = [f"Called {call.name}: {excerpt(json.dumps(call.arguments, ensure_ascii=False), 600)}" for call in calls]
    return "\n".join(said + made)
