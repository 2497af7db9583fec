"""An ATIF file that we wrote. Its `extra.workbench` gives back the roles, the rounds and the audits."""

from collections.abc import Iterable

from workbench.core.messages import Json
from workbench.core.money import Usage
from workbench.exchange.importing.atif_shapes import Ours, Step
from workbench.exchange.importing.transcript import Audit, Content, Item, Reply, Round, Said, Thread

FORMAT = 1


def regrouped(steps: Iterable[tuple[Step, list[Item]]], all_tools: list[Json]) -> list[Said | Audit | Round | Thread]:
    """Each step comes with what it would be in any other file."""
    items: list[Said | Audit | Round | Thread] = []
    prompts: dict[str, str] = {}
    turn, number, label = None, 0, ""
    for step, read in steps:
        ours = (step.extra and step.extra.workbench) or Ours()
        role, said = ours.role or "executor", Content.joined(item.content for item in read if isinstance(item, Said))
        if ours.round > number:
            turn, number = None, ours.round
            items.append(Round(number, step.timestamp))
        if ours.kind == "system_prompt":
            prompts[role] = said.text
        elif ours.kind == "turn_imported":
            label = str(ours.event.get("label", ""))
        elif ours.kind == "usage_imported":
            if turn and turn.role == role:  # else the file's totals hold it
                _add_rest(turn, read)
        elif ours.kind == "turn_started":
            tools = [tool for tool in all_tools if _name(tool) in ours.tools]
            briefing: list[Item] = [Said("user", said, at=step.timestamp)]
            items.append(turn := Thread(role, label, "", prompts.get(role, ""), tools, briefing, at=step.timestamp))
            label = ""
        elif step.source == "agent":
            if turn is None or turn.role != role:
                items.append(turn := Thread(role))
            turn.items += read
            for reply in (item for item in read if isinstance(item, Reply)):
                reply.seconds = ours.seconds
        elif not _is_retold(ours) and (said.text or said.pictures):
            (turn.items if turn else items).append(_told(step, ours, said))
    return items


def _is_retold(ours: Ours) -> bool:
    """The import writes its own."""
    ended = ours.kind == "run_ended" and ours.event.get("status") == "imported"
    return ended or ours.kind in ("run_created", "round_started", "run_imported")


def _add_rest(turn: Thread, read: list[Item]) -> None:
    """What an earlier import knew only from a total was no model call."""
    replies = [item for item in turn.items if isinstance(item, Reply)]
    for rest in (item for item in read if isinstance(item, Reply)):
        usage = turn.usage or sum((reply.usage or Usage() for reply in replies), Usage())
        turn.usage = usage + (rest.usage or Usage())
        if rest.nano_usd:
            turn.nano_usd = (turn.nano_usd or sum(reply.nano_usd or 0 for reply in replies)) + rest.nano_usd


def _told(step: Step, ours: Ours, said: Content) -> Said | Audit:
    if ours.voice:
        return Said(ours.voice, said, ours.title, step.timestamp)
    title, _, text = said.text.partition("\n")
    body, at = Content(text, said.pictures), step.timestamp
    verdict = ours.event.get("verdict", ours.event)
    if ours.kind in ("verdict_reached", "verdict_imported") and isinstance(verdict, dict):
        return Audit(verdict.get("passed") is True, str(verdict.get("title") or title), text, at)
    if ours.kind == "contract_assigned":
        return Said("contract", body, title, at)
    if ours.kind in ("work_reported", "finish_proposed"):
        return Said("claim", body, title, at)
    if step.source == "user" or ours.kind == "turn_noted":
        return Said("user" if step.source == "user" else "system", said, at=at)
    if ours.kind in ("fact_verified", "fact_restored", "run_ended"):  # a file can say anything
        return Said("note", said, "As the file tells it, unchecked here", at)
    return Said("note", body, title, at) if len(title) <= 200 else Said("note", said, at=at)


def _name(tool: dict[str, object]) -> object:
    function = tool.get("function")
    return function.get("name") if isinstance(function, dict) else None
