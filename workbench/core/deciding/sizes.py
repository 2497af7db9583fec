"""How long a turn's next request is: a fair estimate for compaction, and a worst case for caps."""

import json
from collections.abc import Iterable
from dataclasses import replace

from workbench.core.events import ModelReplied
from workbench.core.messages import Text, Thinking, ToolCall
from workbench.core.state import Context
from workbench.core.text import size

BYTES_PER_TOKEN = 3  # on the safe side for code and English
PER_MESSAGE = 40  # a wire's own wrapping
_PER_IMAGE = 6_000  # no provider counts more tokens for an image of the size that we send
_PROVIDER_PREAMBLE = 600  # tokens that a provider adds to explain tool use


def opened(fixed_bytes: int, other_bytes: int) -> Context:
    # Any text may cost a token a byte. Our own prompts and schemas are known to be plain English and JSON.
    return Context(fixed_bytes + other_bytes, _PROVIDER_PREAMBLE + fixed_bytes * 2 // 5, other_bytes)


def grown(context: Context, more: int) -> Context:
    return replace(context, total_bytes=context.total_bytes + more, new_bytes=context.new_bytes + more)


def replied(context: Context, event: ModelReplied) -> Context:
    written = of_blocks(event.blocks)
    if event.estimated or not event.usage.input_tokens:
        return replace(grown(context, written), overflowed=False, compacted=False)
    return Context(context.total_bytes + written, event.usage.total, PER_MESSAGE, measured=True)


def shrunk(context: Context, bytes_left: int) -> Context:
    """What is left is part of what was there, so the old worst case still holds, if it is the lower."""
    bound = min(worst_case(context) + max(0, bytes_left - context.total_bytes), bytes_left + _PROVIDER_PREAMBLE)
    return Context(bytes_left, bound, 0, compacted=True)


def unmeasured(context: Context) -> Context:
    """For another model, which counts tokens in its own way."""
    return replace(context, counted_tokens=_PROVIDER_PREAMBLE, new_bytes=context.total_bytes, measured=False)


def estimate(context: Context) -> int:
    if not context.measured:
        return context.total_bytes // BYTES_PER_TOKEN
    # Some local servers count only the tokens that were not cached.
    return max(context.counted_tokens + context.new_bytes // BYTES_PER_TOKEN, context.total_bytes // 6)


def worst_case(context: Context) -> int:
    return max(context.counted_tokens + context.new_bytes, estimate(context))


def of_result(text: str, images: int) -> int:
    return size(text) + images * _PER_IMAGE + PER_MESSAGE


def of_blocks(blocks: Iterable[Text | Thinking | ToolCall]) -> int:
    texts = (
        block.name + json.dumps(block.arguments, ensure_ascii=False) if isinstance(block, ToolCall) else block.text
        for block in blocks
    )
    return sum(size(text) + PER_MESSAGE for text in texts)
