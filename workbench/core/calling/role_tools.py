"""The tools through which roles answer. The core handles these itself: they touch nothing outside the log."""

import json
import re
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from workbench.core.calling.schema import parameters
from workbench.core.config import Workflow
from workbench.core.frozen import Frozen
from workbench.core.messages import Role, ToolSpec

LONGEST_TEXT = 12_000
MOST_ITEMS = 60


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be empty")
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"it must be shorter than {LONGEST_TEXT} characters")
    return text.strip()


def _blank_is_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in ("", "none", "null", "n/a") else value


def _as_list(value: Any) -> Any:
    """Models send a list as JSON text, as its only item, or as null. Each has one meaning."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return value
    if _blank_is_none(value) is None:
        return []
    if isinstance(value, list) and len(value) > MOST_ITEMS:
        raise ValueError(f"it may have {MOST_ITEMS} items at most")
    return [value] if isinstance(value, dict | str) else value


def _criterion_id(value: Any) -> Any:
    found = re.fullmatch(r"\[?c?(\d+)\]?", str(value).strip().lower())
    return f"c{found[1]}" if found else value


Words = Annotated[str, AfterValidator(_filled)]
MaybeWords = Annotated[Words | None, BeforeValidator(_blank_is_none)]
_LIST = BeforeValidator(_as_list)


class CriterionArguments(Frozen):
    text: Words = Field(description="One statement that is true once the work is done.")
    check: MaybeWords = Field(None, description="A bash command, run in the workspace, that exits 0 only if it is.")


Criteria = Annotated[
    list[Annotated[CriterionArguments, BeforeValidator(lambda v: {"text": v} if isinstance(v, str) else v)]], _LIST
]


class Assign(Frozen):
    """Give one bounded piece of work to a fresh executor. Ends your turn."""

    goal: Words = Field(description="What to achieve, with all that someone new to the project must know.")
    criteria: Criteria
    node: MaybeWords = Field(None, description="The plan node's id, such as n2. Leave out to create a new node.")


class NewNode(Frozen):
    title: Words
    parent: MaybeWords = Field(None, description="A node's id, or the title of one added earlier in this call.")
    after: Annotated[list[str], _LIST] = Field(default_factory=list, description="Nodes to finish first, likewise.")


class Renaming(Frozen):
    node: Words
    title: Words


class Dropping(Frozen):
    node: Words
    reason: Words


class Retiring(Frozen):
    check: Words = Field(description="The exact command.")
    reason: Words


class UpdatePlan(Frozen):
    """Change the plan tree. Your turn goes on. The closing audit and the person see every drop and retirement."""

    add: Annotated[
        list[Annotated[NewNode, BeforeValidator(lambda v: {"title": v} if isinstance(v, str) else v)]], _LIST
    ] = Field(default_factory=list)
    rename: Annotated[list[Renaming], _LIST] = Field(default_factory=list)
    drop: Annotated[list[Dropping], _LIST] = Field(default_factory=list)
    reopen: Annotated[list[str], _LIST] = Field(default_factory=list, description="Node ids.")
    retire: Annotated[list[Retiring], _LIST] = Field(default_factory=list, description="Your checks that are wrong.")


class Recall(Frozen):
    """Search all facts and plan nodes, also those that your briefing had no room for."""

    query: Words = Field(description="A few words, or an id such as n4 or f12.")


class Finish(Frozen):
    """Ask for the closing audit, once verified facts cover the whole goal. Ends your turn."""

    summary: Words


class AskUser(Frozen):
    """Ask the person something that only they can decide. The run waits for the answer."""

    question: Words
    choices: Annotated[list[str], _LIST] = Field(default_factory=list)


class GoToSleep(Frozen):
    """Wait, at no cost, until there is something to do. An event can wake you earlier. Ends your turn."""

    until: Words = Field(description="An ISO 8601 time. Without an offset, it is in the briefing's time zone.")
    reason: Words = Field(description="What you wait for, and what to do then. You get it back on waking.")


class GiveUp(Frozen):
    """End the run unverified, because the goal cannot be reached."""

    reason: Words


class Report(Frozen):
    """End your turn and hand the work to the audit."""

    summary: Words = Field(description="What you did, what you ran, and what is still not done.")
    notes: MaybeWords = Field(None, description="For the next executor: layout, commands, pitfalls. A few lines.")


class FinalReport(Frozen):
    """End the job."""

    summary: Words = Field(description="What you did, what you ran and saw, and what is still not done.")
    done: bool = Field(True, description="False if you could not reach the whole goal.")


class Finding(Frozen):
    id: Annotated[str, BeforeValidator(_criterion_id)] = Field(description="Such as c1.")
    met: bool
    evidence: Words = Field(description="What you ran or read, and what it showed.")


class Flag(Frozen):
    kind: Literal["constraint", "cheating", "misses_request"]
    evidence: Words


class GiveVerdict(Frozen):
    """Judge every criterion. Ends your turn."""

    criteria: Annotated[list[Finding], _LIST]
    facts: Annotated[list[str], _LIST] = Field(default_factory=list, description="Other useful things that you saw.")
    flags: Annotated[list[Flag], _LIST] = Field(default_factory=list, description="Each fails the work. Usually none.")


ROLE_TOOLS: dict[Role, dict[str, type[Frozen]]] = {
    "manager": {
        "assign": Assign,
        "update_plan": UpdatePlan,
        "recall": Recall,
        "finish": Finish,
        "ask_user": AskUser,
        "sleep": GoToSleep,
        "give_up": GiveUp,
    },
    "executor": {"report": Report},
    "auditor": {"verdict": GiveVerdict},
}
ENDS_TURN = frozenset({"assign", "finish", "ask_user", "sleep", "give_up", "report", "verdict"})


def role_tools(role: Role, workflow: Workflow) -> dict[str, type[Frozen]]:
    return {"report": FinalReport} if workflow == "linear" else ROLE_TOOLS[role]


@cache
def role_specs(role: Role, workflow: Workflow = "audited") -> tuple[ToolSpec, ...]:
    return tuple(
        ToolSpec(name=name, description=arguments.__doc__ or "", parameters=parameters(arguments))
        for name, arguments in role_tools(role, workflow).items()
    )
