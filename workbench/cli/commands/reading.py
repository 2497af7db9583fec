"""Commands that only read. They start no process."""

import gc
import shutil
import sys
import time
from argparse import Namespace
from datetime import datetime
from functools import partial
from typing import Any

from workbench.cli.commands.planning import plan_json, plan_words
from workbench.cli.inputs import flag
from workbench.cli.printing import gate_lines, headline, print_json, say
from workbench.client import Run, Workbench
from workbench.client.describe import cost_words, countdown, describe, forecast_words, status_words
from workbench.client.history import past
from workbench.client.stored.soundness import with_damage
from workbench.core.deciding import checks
from workbench.core.errors import BadInput
from workbench.core.events import CheckFinished, Record, ToolFinished, event_types
from workbench.core.inputs.amounts import parse_count
from workbench.core.listing import fact_line
from workbench.core.messages import ROLES
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import excerpt, one_line

_LONG_TEXT = 8000


def list_runs(arguments: Namespace) -> int:
    gc.disable()  # thousands of summaries are made, and none is garbage
    try:
        runs = Workbench().runs()
    finally:
        gc.enable()
    if arguments.json:
        print_json([summary.model_dump(mode="json") for summary in runs])
        return 0
    say(f"{'RUN':<10}{'STATUS':<21}{'ROUND':<7}{'COST':<15}{'STARTED':<18}GOAL" if runs else "No runs yet.")
    width, lines = max(30, shutil.get_terminal_size().columns - 72), []
    for run in runs:
        cost, started = "scripted" if run.scripted else cost_words(run.usage), datetime.fromtimestamp(run.created_at)
        goal = one_line(run.title, width)
        lines.append(f"{run.id:<10}{status_words(run):<21}{run.round:<7}{cost:<15}{started:%Y-%m-%d %H:%M}  {goal}")
    if lines:
        say("\n".join(lines))
    for run in runs:
        if run.trouble:
            say(f"\nRun {run.id}: {run.trouble_detail}")
    return 0


def show(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    if arguments.since is not None:
        return _show_since(run, arguments)
    at = flag(arguments, "at", partial(past.parse_seq, run))
    state, summary = (run.state(), run.summary()) if at is None else past.moment(run, at)
    if at is None:
        summary = with_damage(run.link.home, summary, state)
    if not arguments.json:
        if at is not None:
            say(f"As it was after event {at:,} of {run.log.last_seq():,}.")
        _show_in_words(summary, state)
        return 0
    facts = [fact.model_dump() for fact in checks.live_facts(state)]
    more = {"goal": state.config.goal, "plan": plan_json(state), "facts": facts, "omitted": state.omitted}
    print_json(summary.model_dump(mode="json") | more)
    return 0


def _show_since(run: Run, arguments: Namespace) -> int:
    from workbench.client.history.recap import recap

    since = flag(arguments, "since", lambda text: parse_count(text) and past.parse_seq(run, text)) or 0
    at = flag(arguments, "at", partial(past.parse_seq, run))
    if at is not None and at < since:
        raise BadInput(f"--since {since} is after --at {at}.")
    found = recap(run, since, None if at is None else past.moment(run, at))
    if arguments.json:
        print_json(found.model_dump(mode="json") | {"notable": found.notable})
        return 0
    say(f"Run {run.id}, after event {since:,} and through {found.last_seq:,}: {found.effort()}")
    ended = (found.ended,) if found.ended else ()
    groups = {"Verified": found.verified, "Failed": found.failed, "Broke": found.broke}
    sections = [("Needs you", found.needs_you, 0), ("Ended", ended, 0)]
    sections += [(f"{name}: {each.total:,}", each.latest, each.total) for name, each in groups.items()]
    for title, items, total in sections:
        if items:
            say(f"\n{title}")
        for item in items:
            say(f"  event {item.seq:<7} {item.text}" + f" ({item.note})" * bool(item.note))
        if total > len(items):
            say(f"  and {total - len(items):,} before these")
    if not found.notable:
        say("\nNothing of note has happened since.")
    return 0


def _show_in_words(summary: Summary, state: State) -> None:
    say(headline(summary))
    spend = [
        f"{role}: {state.config.models.of(role).label}, {usage.input_tokens:,} in ({usage.cached_tokens:,} cached), "
        f"{usage.output_tokens:,} out, {cost_words(usage)}"
        for role in ROLES
        for usage in [summary.usage_by_role[role]]
    ]
    sections = {
        "Stored data": [summary.trouble_detail],
        "Goal": [state.config.goal, *state.follow_ups],
        "Workspace": [summary.workspace, *([state.protection.detail] if state.protection else [])],
        "Controls": [f"autonomy: {state.config.autonomy}", *(f"protected: {glob}" for glob in state.config.protect)],
        "Constraints": list(state.config.constraints),
        "Guidance": [f"{key}: {text}" for key, text in summary.guidance.items()],
        "Gates": [line for gate in summary.gates for line in gate_lines(gate)],
        "Not in snapshots": list(state.omitted),
        "Plan": plan_words(state),
        "Facts": [f"{fact_line(state, fact)}\n  {one_line(fact.evidence, 300)}" for fact in checks.live_facts(state)],
        "Spend": [*spend, f"limits: {state.config.limits.in_words()}", forecast_words(state)],
        "Result": [summary.answer] if summary.answer else [],
        "Waiting": [] if summary.ended else [summary.detail, *summary.choices, countdown(summary, time.time())],
    }
    if state.foreign_record:  # it ran under none of ours
        sections |= {
            "Controls": [],
            "Spend": [line for role, line in zip(ROLES, spend, strict=True) if role in state.spend],
        }
    for title, lines in sections.items():
        if any(lines):
            say(f"\n{title}")
            say("\n".join(f"  {line}".rstrip() for text in lines for line in text.splitlines()))


def events(arguments: Namespace) -> int:
    run, seen = Workbench().run(arguments.run), flag(arguments, "after", parse_count) or 0
    for kind in arguments.kind:
        if kind not in event_types():
            raise BadInput(f"There is no kind of event {kind!r}. The kinds are: {', '.join(sorted(event_types()))}.")
    while True:
        going = arguments.follow and run.summary().going
        for record in run.log.records(seen, kinds=arguments.kind):
            seen = record.seq
            _print_event(run, record, arguments)
        if not going:
            return 0
        sys.stdout.flush()
        time.sleep(0.1)


def _print_event(run: Run, record: Record, arguments: Namespace) -> None:
    if arguments.json:
        head = {"seq": record.seq, "kind": record.event.kind, "at": record.at, "round": record.round}
        whole = record.event.model_dump(mode="json")
        body = whole if arguments.full else _shortened(whole)
        more = {} if body == whole else {"full": f"workbench events {run.id} --after {record.seq - 1} --full --json"}
        print_json(head | {"author": record.author} | body | more)
        return
    line = describe(record)
    head_line = f"{record.seq:>5} {datetime.fromtimestamp(record.at):%H:%M:%S} {record.event.kind:<19}"
    say(f"{head_line} {line.title if line else ''}".rstrip())
    body = record.event.text if isinstance(record.event, ToolFinished) else line.body if line else ""
    for text in (body if arguments.full else excerpt(body, 600)).splitlines():
        say(f"{'':>15}{text}")


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    return excerpt(value, _LONG_TEXT) if isinstance(value, str) else value


def output(arguments: Namespace) -> int:
    run, seq = Workbench().run(arguments.run), parse_count(arguments.seq)
    match [record.event for record in run.log.after(seq - 1, 1, through=seq)]:
        case [ToolFinished(text=text, output_ref=ref)]:
            pass
        case [CheckFinished(result=result)]:
            text, ref = result.output, result.output_ref
        case _:
            raise BadInput(f"Event {seq} is not the result of a call or a check.")
    text = run.objects.get(ref).decode(errors="replace") if ref else text
    if arguments.json:
        print_json({"seq": seq, "output": text})
    else:
        say(text.removesuffix("\n"))
    return 0
