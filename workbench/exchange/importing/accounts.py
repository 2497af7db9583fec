"""Squares a source's totals with its calls, and says what it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.money import Usage
from workbench.core.text import count
from workbench.exchange.importing.transcript import Item, Reply, Thread, Transcript, walk


@dataclass
class Rest:
    """What a total holds beyond the calls that it covers."""

    usage: Usage
    nano_usd: int


def settle(whole: Thread | Transcript, rests: dict[int, Rest]) -> Rest:
    """Returns all that `whole` used. `rests` gets what is left over, by the identity of its thread."""
    used, replies = Rest(Usage(), 0), _replies(whole.items)
    if len(replies) == 1:  # the total is its own
        replies[0].usage = whole.usage or replies[0].usage
        replies[0].nano_usd = replies[0].nano_usd if whole.nano_usd is None else whole.nano_usd
    for item in whole.items:
        if isinstance(item, Reply | Thread):
            part = settle(item, rests) if isinstance(item, Thread) else Rest(item.usage or Usage(), item.nano_usd or 0)
            used = Rest(used.usage + part.usage, used.nano_usd + part.nano_usd)
    more = {name: max(0, total - getattr(used.usage, name)) for name, total in whole.usage or Usage()}
    rest = Rest(Usage(**more), max(0, (whole.nano_usd or 0) - used.nano_usd))
    if rest.usage.total or rest.nano_usd > 1000:  # less is the source's rounding
        rests[id(whole)] = rest
    for reply in replies:  # a total covers them, so they are no longer unknown
        reply.nano_usd = reply.nano_usd if whole.nano_usd is None else reply.nano_usd or 0
        reply.usage = reply.usage if whole.usage is None else reply.usage or Usage()
    return Rest(used.usage + rest.usage, used.nano_usd + rest.nano_usd) if id(whole) in rests else used


def lacks(transcript: Transcript) -> list[str]:
    """Call it after `settle`."""
    replies = _replies(transcript.items)
    threads = [item for item in walk(transcript.items) if isinstance(item, Thread)]
    notes = ["No files: the source holds no snapshots, so there are no diffs, and no fork, rewind or bisect."]

    def note(missing: int, what: str, so: str) -> None:
        if missing:
            some = "" if missing == len(replies) else f" for {missing:,} of {count(len(replies), 'model call')}"
            notes.append(f"No {what}{some}: {so}.")

    note(sum(reply.usage is None for reply in replies), "token counts", "the meters count only what is given")
    note(sum(reply.nano_usd is None for reply in replies), "cost", "it reads as unknown")
    note(sum(reply.at is None for reply in replies), "times", "a step shows the last known time, or the import's")
    if unanswered := sum(call.result is None for reply in replies for call in reply.calls):
        notes.append(f"No result for {count(unanswered, 'tool call')}: the outcome reads as unknown.")
    if not any(thread.system for thread in threads):
        notes.append("No system prompt: a call's context shows only the messages.")
    return notes


def _replies(items: Sequence[Item]) -> list[Reply]:
    return [item for item in walk(items) if isinstance(item, Reply)]
