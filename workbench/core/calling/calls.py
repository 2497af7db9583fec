"""What becomes of a model's tool call: an error that it can mend, an answer, or work for the environment."""

import json

from pydantic import ValidationError

from workbench.core.actions import Action, Emit, RunTool, emit
from workbench.core.calling import desk_tools
from workbench.core.calling.role_tools import ENDS_TURN, ROLE_TOOLS, FinalReport, GiveVerdict, Report, role_tools
from workbench.core.calling.schema import explain
from workbench.core.deciding import judging, managing
from workbench.core.errors import BadInput
from workbench.core.events import Event, RunEnded, ToolFinished, ToolStarted, TurnEnded, WorkReported
from workbench.core.messages import Role, ToolCall
from workbench.core.results import Outcome
from workbench.core.state import PendingCall, State, Turn
from workbench.core.text import digest, excerpt, one_line
from workbench.core.verdicts import Answer

_SUBJECTS = ("command", "pattern", "path", "url", "query", "id", "goal", "question", "title")
# A weak model mends its call from an example sooner than from a list of errors.
_FORMS = {
    "assign": '{"goal": "…", "criteria": [{"text": "…", "check": "…"}]}',
    "verdict": '{"criteria": [{"id": "c1", "met": false, "evidence": "I ran X, and it printed Y."}]}',
}


def propose(state: State, turn: Turn, pending: PendingCall) -> Action:
    if turn.role == "manager" and turn.steering != state.steering:
        why = "The person made a change while the manager was deciding, so it is asked again."
        refused = [finished(turn.role, each, "denied", f"Not applied. {why}") for each in turn.queue]
        return emit(*refused, TurnEnded(role=turn.role, outcome="restarted", detail=why))
    try:
        _check_form(turn, pending)
        if pending.call.agent or not (pending.call.name in ROLE_TOOLS[turn.role] or _is_desk_tool(state, pending.call)):
            return RunTool(turn.role, pending)
        text, events = _answer(state, turn, pending.call)
    except BadInput as problem:
        return emit(finished(turn.role, pending, "invalid", str(problem)))
    closing: list[Event] = []
    if pending.call.name in ENDS_TURN:
        closing += [finished(turn.role, rest, "skipped", "Not run: the turn had ended.") for rest in turn.queue[1:]]
        closing.append(TurnEnded(role=turn.role, outcome="answered"))
    done = finished(turn.role, pending, "ok", text)
    return Emit((done, *closing, *events), "manager" if turn.role == "manager" else "harness")


def started(role: Role, call: ToolCall) -> ToolStarted:
    return ToolStarted(role=role, tool=call.name, call_id=call.id, subject=subject(call), digest=digest(call.arguments))


def finished(role: Role, pending: PendingCall, outcome: Outcome, text: str) -> ToolFinished:
    call = pending.call
    if pending.edited:
        edit = excerpt(json.dumps(call.arguments, ensure_ascii=False), 4000)
        text = f"The person edited this call. Its arguments were: {edit}\n{text}"
    elif pending.guarded and pending.guarded.arguments is not None:
        edit = excerpt(json.dumps(call.arguments, ensure_ascii=False), 4000)
        text = f"A guard changed this call. Its arguments were: {edit}\n{text}"
    return ToolFinished(
        role=role,
        tool=call.name,
        call_id=call.id,
        index=pending.index,
        subject=subject(call),
        outcome=outcome,
        text=text,
        unasked=bool(call.agent and call.agent.stage == "unasked"),
    )


def subject(call: ToolCall) -> str:
    """What the call is about, for a ledger or a transcript's heading."""
    for name in _SUBJECTS:
        if isinstance(value := call.arguments.get(name), str):
            return excerpt(value, 2000)
    if call.name in ENDS_TURN or not call.arguments:
        return ""
    return one_line(json.dumps(call.arguments, ensure_ascii=False), 200)


def _is_desk_tool(state: State, call: ToolCall) -> bool:
    return state.is_long_lived and call.name in desk_tools.DESK_TOOLS


def _check_form(turn: Turn, pending: PendingCall) -> None:
    call = pending.call
    if turn.stop in ("refusal", "rejected"):
        why = "was stopped as a refusal" if turn.stop == "refusal" else "did not fit the tools' schemas"
        raise BadInput(f"Not run: the provider says that your reply {why}. Try again.")
    if pending.flaw == "cut":
        raise BadInput("Not run: your reply was cut at the output limit inside this call. Send it in smaller parts.")
    if pending.flaw == "twin":
        raise BadInput("Not run: your reply held this very call, with the same id, twice.")
    if call.name not in turn.tools:
        known = excerpt(", ".join(turn.tools), 2000)
        raise BadInput(f"There is no tool {one_line(call.name, 60)!r}. Your tools are: {known}.")
    if call.broken is not None:
        raise BadInput(f"Not run: the arguments were not one valid JSON object: {excerpt(call.broken, 300)}")


def _answer(state: State, turn: Turn, call: ToolCall) -> tuple[str, list[Event]]:
    tools = role_tools(turn.role, state.config.workflow) | desk_tools.DESK_TOOLS
    try:
        arguments = tools[call.name].model_validate(call.arguments)
    except ValidationError as error:
        example = f" The form is: {_FORMS[call.name]}" if call.name in _FORMS else ""
        raise BadInput(f"Wrong arguments for `{call.name}`: {explain(error)}.{example}") from error
    if isinstance(arguments, Report | FinalReport):
        if turn.unread_failure and turn.warned_at is None:
            raise BadInput("Not reported: a call in this same reply failed. Read its result, then go on or report.")
        return "Reported.", _reported(arguments)
    if isinstance(arguments, GiveVerdict):
        return "Recorded.", judging.judge(state, turn, arguments)
    return (
        desk_tools.answer(state, arguments) if call.name in desk_tools.DESK_TOOLS else managing.answer(state, arguments)
    )


def _reported(report: Report | FinalReport) -> list[Event]:
    if isinstance(report, Report):
        return [WorkReported(summary=report.summary, notes=report.notes or "")]
    answer = Answer(headline="Not verified: the agent says that it could not reach the goal.", claim=report.summary)
    return [WorkReported(summary=report.summary), *([] if report.done else [RunEnded(status="failed", answer=answer)])]
