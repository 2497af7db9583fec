"""Supervised examples, and a label for each step."""

from collections.abc import Iterator

from workbench.core.messages import Json
from workbench.exchange.training.family import Family, source
from workbench.exchange.training.steps import WRONG, Step


def supervised(family: Family, *, whole_turns: bool) -> Iterator[Json]:
    """A row is one reply. With `whole_turns` it goes on for as long as each context extends the one before."""
    row: Json | None = None
    last: Step | None = None
    for step in family.replies():
        if reason := _unfit(step):
            family.skipped[reason] += 1
            continue
        new = _example(family, step)
        if whole_turns and row and last and last.turn is step.turn and (between := _between(row, new)) is not None:
            row["completion"] += [*between, *new["completion"]]
        else:
            yield from [row] if row else []
            row = new
        last = step
    yield from [row] if row else []


def labelled(family: Family) -> Iterator[Json]:
    """A reply that was wrong in itself is labelled so, however its turn ended."""
    for step in family.replies():
        outcome, wrong = step.turn.outcome, step.fault in WRONG
        if any(call.broken is not None for call in step.calls):
            family.skipped["unloadable"] += 1
        elif step.fault and not wrong:
            family.skipped[step.fault] += 1
        elif outcome or step.fault in ("edited", "denied"):
            label = bool(outcome and outcome.good and not wrong)
            yield _example(family, step) | {"label": label, "fault": step.fault or "none"}
        else:
            family.skipped["unjudged"] += 1


def _unfit(step: Step) -> str | None:
    outcome = step.turn.outcome
    if not outcome or not outcome.good:
        return outcome.verdict if outcome else "unjudged"
    return "reward" if step.turn.failed_task else step.fault


def _example(family: Family, step: Step) -> Json:
    chat = family.chat
    example = {"prompt": chat.prompt(step), "completion": [chat.message(step.reply)], "tools": chat.tools(step)}
    return example | source(step, chat.redact)


def _between(row: Json, new: Json) -> list[Json] | None:
    """The results and notes between two replies. None after a compaction, or if a reply lies between them."""
    before = [*row["prompt"], *row["completion"]]
    between: list[Json] = new["prompt"][len(before) :]
    extends = new["prompt"][: len(before)] == before and all(said["role"] != "assistant" for said in between)
    return between if extends else None
