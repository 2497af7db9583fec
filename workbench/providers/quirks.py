"""What a server turned out not to take, learnt from its refusals."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from workbench.core.config import Effort
from workbench.core.messages import AssistantMessage, Request, Thinking, ToolMessage
from workbench.providers.failure import Failure
from workbench.providers.problems import classify, context_window

_EFFORTS: tuple[Effort, ...] = get_args(Effort)
_LIMIT_NAMES = r"max_?(new_|output_?|completion_)?tokens"
_HIGHEST_LIMIT = (
    r"\d+ > #, which is the max",
    r"at most # (?:completion|output)",
    r"max_tokens (?:should be|is) \[\d+, ?#\]",
    r"(?:less than or equal to|<=|must be at most|must not exceed) `?#",
    r"greater than max_model_len=(?:max_total_tokens=)?#",
)
_STALE_THINKING = r"signature|thinking`? block|encrypted.content|of type 'reasoning'|id 'rs_|reasoning.details"
_NO_VISION = r"image.{0,40}(not|only) supported|support (image|vision)|image input|multi-?modal|variant `image"
# With less room than this for the reply, it is better to compact.
_LEAST_ROOM = 2048


@dataclass(frozen=True)
class Quirks:
    effort: Effort | None = None
    highest_limit: int | None = None
    room: int | None = None  # what the window leaves for the reply to one request; never remembered
    without: frozenset[str] = frozenset()  # names from the wire's table of options
    blind: bool = False
    bad_images: frozenset[str] = frozenset()
    stale_thinking: frozenset[int] = frozenset()

    def limit(self, request: Request) -> int:
        return min(limit for limit in (request.max_output_tokens, self.highest_limit, self.room) if limit is not None)


def fingerprint(block: Thinking) -> int:
    return hash((block.text, repr(block.native)))


def remedies(quirks: Quirks, failure: Failure, request: Request, options: Mapping[str, str]) -> Iterator[Quirks]:
    """What might get the request accepted, likeliest first. Each only gives something up, so the search ends."""
    problem = classify(failure)
    limit = quirks.limit(request)
    if problem == "context" and quirks.room is None and _LEAST_ROOM <= (room := _room(failure, limit)) < limit:
        yield replace(quirks, room=room)
    if problem != "rejected":
        return
    if failure.says(_LIMIT_NAMES) and 0 < (highest := failure.figure(*_HIGHEST_LIMIT) or 0) < limit:
        yield replace(quirks, highest_limit=highest)
    if failure.says(_STALE_THINKING):
        # Thinking is bound to the account and to all that came before it, so a compaction or a new key voids it.
        yield replace(quirks, stale_thinking=quirks.stale_thinking | _thinking(request))
    if quirks.effort and "chosen effort" not in quirks.without and (near := _nearest(quirks.effort, failure)):
        yield replace(quirks, effort=near, without=quirks.without | {"chosen effort"})
    for name, complaint in options.items():
        if failure.says(complaint):
            yield replace(quirks, without=quirks.without | {name})
    if failure.says(_NO_VISION):
        yield replace(quirks, blind=True)
    # Servers refuse images in too many ways to list, and one bad image says nothing about the next.
    yield replace(quirks, bad_images=quirks.bad_images | _images(request))


def _room(failure: Failure, limit: int) -> int:
    """For servers that count the whole output limit against the window."""
    asked = failure.figure(r"you requested (?:about )?# tokens \(")
    prompt = asked - limit if asked else failure.figure(r"request has # input tokens", r"context limit: # \+")
    return (context_window(failure) or 0) - prompt if prompt else 0


def _nearest(effort: Effort, failure: Failure) -> Effort | None:
    listed = re.search(r"(?:supported (?:values|levels)|must be one of|input should be)(.*)", failure.words)
    offered = [other for other in _EFFORTS if listed and other != effort and re.search(rf"\b{other}\b", listed[1])]
    place = _EFFORTS.index
    # "none" is another kind of thing, so any level is nearer.
    return min(offered, key=lambda other: (other == "none", abs(place(other) - place(effort))), default=None)


def _thinking(request: Request) -> set[int]:
    replies = (message for message in request.messages if isinstance(message, AssistantMessage))
    return {fingerprint(block) for reply in replies for block in reply.blocks if isinstance(block, Thinking)}


def _images(request: Request) -> set[str]:
    return {image.ref for message in request.messages if isinstance(message, ToolMessage) for image in message.images}
