"""Asks every guard about a call. A guard that fails blocks it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import TypeAdapter

from workbench.api.hooks import Action, Decision
from workbench.core.events import CallGuarded
from workbench.core.policy.rules import tool_name
from workbench.core.text import one_line
from workbench.extensions.loading import cause
from workbench.store.settings import HookSettings
from workbench.system import children

Guard = tuple[str, Callable[[Action], Awaitable[object]]]


async def ask_guards(guards: Sequence[Guard], action: Action, index: int) -> CallGuarded | None:
    """Changes come first, and every guard then judges the call that would really run."""
    final, decisions = action, await _decisions(guards, action)
    changes = [(name, each) for name, each in decisions if each.effect == "change"]
    if changes and not any(each.effect == "block" for _, each in decisions):
        final = replace(action, arguments=changes[0][1].arguments or {})
        decisions = await _decisions([guard for guard in guards if guard[0] != changes[0][0]], final)
        for name, each in decisions:
            if each.effect == "change" and each.arguments != final.arguments:
                return CallGuarded(index=index, effect="deny", why=f"The guards {changes[0][0]} and {name} disagree.")
    guarded = CallGuarded(index=index, arguments=None if final.arguments == action.arguments else final.arguments)
    for wanted, effect, verb in (
        ("block", "deny", "blocks"),
        ("ask", "ask", "asks about"),
        ("allow", "allow", "allows"),
    ):
        for name, each in decisions:
            if each.effect == wanted:
                why = f"The guard {name} {verb} this call. {one_line(each.reason, 1000)}".strip()
                return guarded.model_copy(update={"effect": effect, "why": why})
    if guarded.arguments is None:
        return None
    return guarded.model_copy(update={"why": f"The guard {changes[0][0]} changed it. {changes[0][1].reason}".strip()})


async def _decisions(guards: Sequence[Guard], action: Action) -> list[tuple[str, Decision]]:
    found = []
    for name, guard in guards:
        try:
            # A copy, so that a guard cannot change the call behind the log's back.
            answer = await guard(replace(action, arguments=json.loads(json.dumps(action.arguments))))
            if answer is not None:
                found.append((name, _checked(answer)))
        except Exception as error:
            found.append((name, Decision("block", f"It failed: {cause(error)}")))
    return found


def _checked(answer: object) -> Decision:
    text = json.dumps(asdict(answer) if isinstance(answer, Decision) else answer)
    decision = TypeAdapter(Decision).validate_json(text)
    if decision.effect == "change" and decision.arguments is None:
        raise ValueError("a change needs arguments")
    return decision


async def run_hook(hook: HookSettings, folder: Path, action: Action) -> object:
    """It runs outside the sandbox, so never in the workspace, whose files the agent writes."""
    if not fnmatchcase(tool_name(action.tool), tool_name(hook.tools)):
        return None
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_shell(
        hook.command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, **children.heading_a_family()
    )
    family = children.Family(process.pid)
    try:
        async with asyncio.timeout(hook.timeout):
            said, complaint = await process.communicate(json.dumps(asdict(action)).encode())
    finally:
        family.kill()
        await process.wait()
    if process.returncode:
        return Decision("block", complaint.decode(errors="replace").strip() or f"It exited with {process.returncode}.")
    return json.loads(said) if said.strip() else None
