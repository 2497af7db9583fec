"""Preference pairs: two replies to one prompt, of which the person or the audit preferred one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.messages import Json, ToolCall
from workbench.exchange.redacting import mapped
from workbench.exchange.training.chat import without_ids
from workbench.exchange.training.family import Family, source
from workbench.exchange.training.steps import Step, Turn


def preferences(family: Family) -> Iterator[Json]:
    yield from _corrections(family)
    yield from _forks(family)


def _corrections(family: Family) -> Iterator[Json]:
    corrected: dict[tuple[str, str], Step] = {}
    for turn in family.turns:
        for step in turn.steps if turn.run in family.chosen else ():
            if step.edits or step.denials:
                key = step.key, repr((step.edits, step.denials))
                if key in corrected:
                    family.skipped["shared"] += 1
                if key not in corrected or (step.denials and not _alternative(corrected[key])):
                    corrected[key] = step
    for step in corrected.values():
        if step.turn.role not in family.roles:
            family.skipped["role"] += 1
        elif family.usable(step) and (row := _correction(family, step)):
            yield row


def _correction(family: Family, step: Step) -> Json | None:
    better = _alternative(step) if step.denials else step
    if better is None or any(call.broken is not None for call in step.calls):
        family.skipped["unloadable" if better else "no_alternative"] += 1
        return None
    calls: list[ToolCall] = []
    for place, call in enumerate(step.calls):
        if place not in step.denials:
            calls.append(call.model_copy(update={"arguments": step.edits.get(place, call.arguments)}))
        elif place == min(step.denials):
            calls += better.calls
    # The later reply's words answer the denial, which this prompt does not hold. So both sides are calls alone.
    words = () if step.denials else tuple(block for block in step.reply.blocks if not isinstance(block, ToolCall))
    chosen, rejected = (
        family.chat.message(replace(step.reply, blocks=(*words, *each))) for each in (calls, step.calls)
    )
    if without_ids([chosen]) == without_ids([rejected]):
        family.skipped["no_alternative"] += 1
        return None
    row = _pair(family, step, chosen, step, rejected, "denial" if step.denials else "edit")
    return row | {"seq": better.seq, "judge": "person"}


def _alternative(denied: Step) -> Step | None:
    """What the model did next, if the person approved it or its turn passed. Giving up is no alternative."""
    turn = denied.turn
    for step in turn.steps[turn.steps.index(denied) + 1 :]:
        if step.fault:
            continue
        backed = step.approved or (turn.outcome and turn.outcome.good and not turn.failed_task)
        return step if backed and step.calls and all(call.name not in ENDS_TURN for call in step.calls) else None
    return None


def _forks(family: Family) -> Iterator[Json]:
    places: dict[tuple[int, str], dict[str, Turn]] = defaultdict(dict)
    for turn in family.turns:
        if turn.outcome and turn.role in family.roles:
            same, key = places[turn.round, turn.role], f"{turn.steps[-1].key} {turn.outcome.good}"
            if key not in same or (turn.run in family.chosen and same[key].run not in family.chosen):
                same[key] = turn
    for same in places.values():
        good = [turn for turn in same.values() if turn.outcome and turn.outcome.good and not turn.failed_task]
        bad = [turn for turn in same.values() if turn.outcome and not turn.outcome.good]
        for winner, loser in product(good, bad):
            wanted = winner.run != loser.run and (winner.run in family.chosen or loser.run in family.chosen)
            if wanted and (row := _parting(family, winner, loser)):
                yield row


def _parting(family: Family, winner: Turn, loser: Turn) -> Json | None:
    """At the first replies that differ. All later ones answer different prompts."""
    chat, reason = family.chat, "same_replies"
    folders = {chat.redact(step.folder) for turn in (winner, loser) for step in turn.steps}
    for won, lost in zip(winner.steps, loser.steps, strict=False):
        folder = chat.redact(won.folder)
        chosen, rejected = chat.message(won.reply), _moved(chat.message(lost.reply), folders, folder)
        if without_ids([_moved(chosen, folders, folder)]) == without_ids([rejected]):
            continue
        one, other = (
            (_moved(without_ids(chat.prompt(step, step.turn.fork_notes)), folders, folder), chat.tools(step))
            for step in (won, lost)
        )
        if one != other:
            reason = "other_prompt"
        elif won.fault or lost.edits or lost.fault == "replaced" or any(c.broken is not None for c in lost.calls):
            reason = "corrected"
        elif family.usable(won) and family.usable(lost):
            return _pair(family, won, chosen, lost, rejected, "forks")
        else:
            return None
        break
    family.skipped[reason] += 1
    return None


def _moved(value: Any, folders: set[str], folder: str) -> Any:
    """Each fork works in a folder of its own, whose name must not be what tells the replies apart."""
    names = "|".join(map(re.escape, sorted(filter(None, folders), key=len, reverse=True)))
    return mapped(value, lambda text: re.sub(rf"(?:{names})(?![\w-])", lambda _: folder, text)) if names else value


def _pair(family: Family, won: Step, chosen: Json, lost: Step, rejected: Json, origin: str) -> Json:
    other = source(lost, family.chat.redact)
    return {
        "prompt": family.chat.prompt(won),
        "chosen": [chosen],
        "rejected": [rejected],
        "tools": family.chat.tools(won),
        "origin": origin,
        **source(won, family.chat.redact),
        **{f"rejected_{name}": other[name] for name in ("run", "seq", "model", "verdict")},
        "scripted": won.scripted or lost.scripted,
    }
