"""Opens a role's turn: a system prompt that stays the same all run, then a briefing of bounded size."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from workbench.api.journal import Memory, Objects
from workbench.api.workplace import Workplace, WorkplaceError
from workbench.core import clock, listing
from workbench.core.calling.desk_tools import desk_specs
from workbench.core.calling.role_tools import role_specs
from workbench.core.deciding import checks, remembering, research, sizes, waking
from workbench.core.deciding.answer import loose_ends
from workbench.core.deciding.judging import audit_criteria
from workbench.core.deciding.linear import is_linear
from workbench.core.events import TurnStarted
from workbench.core.folding.waking import period
from workbench.core.messages import Role, ToolSpec
from workbench.core.money import format_usd
from workbench.core.state import State
from workbench.core.text import duration, excerpt, one_line, size
from workbench.core.verdicts import describe_check
from workbench.engine.project_rules import project_rules
from workbench.engine.recollecting import desk_overview
from workbench.engine.recorder import Recorder
from workbench.resources import resource

_FULL_BRIEFING = 36_000  # characters that the sections below add up to, at most
_CRITERION_MARK = re.compile(r"\[(c\d+)\]")


@dataclass(frozen=True)
class _Room:
    """Scales each section to the model's window."""

    share: float

    def __call__(self, characters: int) -> int:
        return max(int(characters * self.share), 200)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(resource("prompts"))
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["excerpt"] = excerpt
    return environment


def prompt(name: str, **values: Any) -> str:
    return _templates().get_template(f"{name}.md").render(**values).strip()


async def open_turn(recorder: Recorder, workplace: Workplace, objects: Objects, memory: Memory, role: Role) -> None:
    state = recorder.state
    assert state.tree
    window = state.window(role)
    room = _Room(min(1.0, window * sizes.BYTES_PER_TOKEN * 0.3 / _FULL_BRIEFING) if window else 1.0)
    rules = await project_rules(workplace, state.tree, room(16_000)) if role == "executor" else {}
    equipment = await workplace.equip(role)
    fixed = state.config.prompts.get(role) or prompt("linear" if is_linear(state) else role)
    skills = _skill_lines(equipment.skills, room(8000))
    request = prompt("request", config=state.config, follow_ups=state.follow_ups, rules=rules, skills=skills)
    brief = {"manager": _manager, "executor": _executor, "auditor": _auditor}[role]
    opening = await brief(state, workplace, room)
    retrieved = await memory.retrieve(state, role, room.share)
    if retrieved and retrieved.items:
        opening = f"{prompt('remembered', items=retrieved.items)}\n\n{opening}"
    if equipment.problems:
        missing = _unmarked(excerpt("\n".join(equipment.problems), room(2000)))
        opening = f"# Tools and skills that are missing (only the person can mend that)\n{missing}\n\n{opening}"
    specs = (*(workplace.tools(role) if role != "manager" else ()), *_own_tools(state, role))
    schemas = json.dumps([spec.model_dump() for spec in specs]).encode()
    try:
        system_ref, tools_ref = objects.put(f"{fixed}\n\n{request}".encode(errors="replace")), objects.put(schemas)
        objects.flush()
    except OSError as error:
        raise WorkplaceError(f"Cannot store the prompt: {error.strerror}. Free some space, and resume.") from error
    if recorder.state.seq != state.seq:
        return  # the person spoke meanwhile, so the briefing is made again
    theirs = size(fixed) if role in state.config.prompts else 0
    theirs += sum(size(spec.model_dump_json()) for spec in specs if spec.name.startswith("mcp__"))
    started = TurnStarted(
        role=role,
        system_ref=system_ref,
        tools_ref=tools_ref,
        tools={spec.name: spec.changes_files for spec in (*specs, *equipment.deferred)},
        opening=opening,
        fixed_bytes=size(fixed) + len(schemas) - theirs,
        other_bytes=size(request) + size(opening) + theirs,
        window=window,
        problems=equipment.problems,
    )
    recorder.commit(started, *filter(None, [retrieved]))
    if retrieved and retrieved.items:
        memory.note_use(recorder.state, retrieved)


def _own_tools(state: State, role: Role) -> list[ToolSpec]:
    desk = desk_specs() if state.is_long_lived and role != "auditor" else ()
    specs = role_specs(role, state.config.workflow)
    return [*desk, *(spec for spec in specs if spec.name != "finish" or not state.config.standing)]


async def _manager(state: State, workplace: Workplace, room: _Room) -> str:
    assert state.tree
    troubled = [node for node in state.plan.nodes.values() if state.plan.status(node.id) in ("failed", "stale")]
    latest = sorted(troubled, key=lambda node: (node.status == "stale", node.verdict_seq or 0))[-3:]
    zone, new = state.config.zone, {wake.seq for wake in state.agenda.wakes}
    past = [memory for memory in state.agenda.memories if memory.seq not in new]
    return prompt(
        "manager_briefing",
        state=state,
        room=room,
        today=f"{clock.local(state.at, zone):%A %Y-%m-%d %H:%M:%S %Z} ({zone}, UTC{clock.local(state.at, zone):%z})",
        past=remembering.lines(past, zone, room(24_000)) if state.is_long_lived else "",
        desk=desk_overview(state, room(3000)),
        wakes=waking.wake_lines(state, state.agenda.wakes, room(12_000)),
        budget=_budget(state),
        outline=await workplace.outline(state.tree, room(3000)),
        plan=listing.plan_lines(state.plan, room(5000)),
        facts=listing.fact_lines(state, room(5000)),
        failures=[(node, excerpt(node.failure, room(7000) // len(latest))) for node in latest if node.failure],
        checks=_check_lines(state, list(state.config.checks), room(3000)),
        news=excerpt("\n".join(state.news), room(7000)),
        answers=_answers(state, room),
        background=workplace.background(),
    )


async def _executor(state: State, workplace: Workplace, room: _Room) -> str:
    assert state.tree and state.work
    contract = state.work.contract
    return prompt(
        "linear_briefing" if is_linear(state) else "executor_briefing",
        news=excerpt("\n".join(state.news), room(4000)),
        contract=contract,
        foreign=_foreign(state, state.round - 1),
        failure=excerpt(state.plan.nodes[contract.node].failure, room(6000)),
        facts=listing.fact_lines(state, room(4000), about=contract.goal),
        notes=excerpt("\n".join(state.notes), room(4000)),
        outline=await workplace.outline(state.tree, room(2500)),
        answers=_answers(state, room),
        background=workplace.background(),
    )


async def _auditor(state: State, workplace: Workplace, room: _Room) -> str:
    assert state.tree and state.first_tree
    work = None if state.closing else state.work
    base, criteria = (work.base if work else None) or state.first_tree, audit_criteria(state)
    own = [criterion.check for criterion in criteria.values() if criterion.check]
    others = [check for check in checks.required(state) if check not in own]
    if work:  # of the other checks, only what this work may have broken
        others = [
            c
            for c in others
            if (result := checks.current(state, c)) and (c in state.config.checks or not result.passed)
        ]
    changes = await workplace.changes(base, state.tree)
    evidence = prompt(
        "audit_evidence",
        state=state,
        work=work,
        foreign=_foreign(state, state.round if work else 0),
        asked=""
        if work
        else excerpt("\n".join(n.title for n in state.plan.nodes.values() if "added" in n.pins), room(3000)),
        room=room,
        checks=_check_lines(state, own + others, room(8000)),
        changes=excerpt("\n".join(f"{change.change} {change.path}" for change in changes), room(3000)),
        diff=await workplace.diff(base, state.tree, room(10_000)) if changes else "",
        ledger=excerpt("\n".join(work.ledger), room(6000)) if work else "",
        pages=research.page_lines(state, room(4000)),
        facts="" if work else listing.fact_lines(state, room(5000)),
        loose_ends="" if work else excerpt("\n".join(loose_ends(state)), room(12_000)),
        answers=_answers(state, room),
        background=workplace.background(),
    )
    # Only the criteria may look like criteria, whatever a report or a file says.
    listed = [(key, _unmarked(item.text), _unmarked(item.check or "")) for key, item in criteria.items()]
    goal = _unmarked(work.contract.goal) if work else None
    return prompt("auditor_briefing", goal=goal, criteria=listed, evidence=_unmarked(evidence))


def _skill_lines(skills: Sequence[tuple[str, str]], room: int) -> str:
    """When there are many, descriptions give way before names do."""
    lines = (f"- {name}: {one_line(about, max(room // len(skills) - len(name), 40))}" for name, about in skills)
    return excerpt("\n".join(lines), room * 2)


def _unmarked(text: str) -> str:
    return _CRITERION_MARK.sub(r"[ \1 ]", text)


def _check_lines(state: State, commands: list[str], room: int) -> str:
    lines = []
    known = [(command, state.checks[command]) for command in dict.fromkeys(commands) if command in state.checks]
    for command, check in sorted(known, key=lambda item: item[1].result.passed):
        notes = ["The person's own check."] if command in state.config.checks else []
        if check.baseline is not None:
            notes.append(f"Before any work it {'passed' if check.baseline else 'failed'}.")
        if checks.current(state, command) is None:
            notes.append("This result is from earlier files.")
        output = room // len(known) if room // len(known) > 100 or not check.result.passed else 0
        lines.append(" ".join([*notes, describe_check(command, check.result, max(output, 200) if output else 0)]))
    return excerpt("\n".join(lines), room * 3 // 2)


def _foreign(state: State, since: int) -> str:
    return excerpt(", ".join(path for path, number in state.foreign.items() if number >= since), 1500)


def _answers(state: State, room: _Room) -> str:
    return excerpt(
        "\n".join(f"Q: {excerpt(question, 500)}\nA: {answer}" for question, answer in state.answers), room(8000)
    )


def _budget(state: State) -> str:
    limits, spent = state.config.limits, state.spent
    parts = [f"{limits.max_rounds - state.round} rounds after this one"] if limits.round_cap else []
    if standing := state.config.standing:
        used = period(state)
        money = "" if standing.max_nano_usd is None else f" and {format_usd(standing.max_nano_usd - used.nano_usd)}"
        parts.append(f"{standing.max_rounds - used.rounds} more rounds{money} this {standing.period}")
    if limits.max_nano_usd is not None:
        parts.append(f"{format_usd(limits.max_nano_usd - spent.priced_nano_usd)} of {format_usd(limits.max_nano_usd)}")
    if limits.max_seconds is not None:
        parts.append(f"{duration(max(0, limits.max_seconds - state.worked))} of working time")
    if limits.max_tokens is not None:
        parts.append(f"{limits.max_tokens - spent.usage.total:,} of {limits.max_tokens:,} tokens")
    return ", ".join(parts)
