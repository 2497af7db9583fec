"""An imported run is a record: no engine serves it. One from a bundle can be forked, another tool's only read."""

from workbench.core import events as e
from workbench.core.agenda import Triggers
from workbench.core.errors import BadInput
from workbench.core.frozen import replace
from workbench.core.messages import Role
from workbench.core.state import Stage, State
from workbench.core.verdicts import Answer

NO_FOLDER = "/nonexistent/imported"  # the workspace of another tool's run, which must name no folder of this machine
_FOREIGN = "This run was imported without its files and its model, so it cannot"
_STAGES: dict[Role, Stage] = {"manager": "manage", "executor": "execute", "auditor": "audit"}


def refuse_foreign(state: State, what: str) -> None:
    """For what needs files or a model. `what` ends the sentence "so it cannot …"."""
    if state.foreign_record:
        raise BadInput(f"{_FOREIGN} {what}.")


def why_not_steered(state: State) -> str | None:
    if state.foreign_record:
        return "This run was imported, so it cannot be continued or steered."
    return "This run came in a bundle, and is kept as it came. Fork it to go on." if state.imported else None


def refuse_steering(state: State) -> None:
    if why := why_not_steered(state):
        raise BadInput(why)


def fold_imported(state: State, event: e.Event) -> State:
    if isinstance(event, e.RunForked):
        return replace(state, imported=None)
    if isinstance(event, e.TurnStarted) and state.foreign_record:
        return replace(state, stage=_STAGES[event.role])
    if not isinstance(event, e.RunImported):
        return state
    if event.format != e.BUNDLE:
        return replace(state, imported=event)
    answer = state.ended.answer if state.ended else Answer(headline=f"Imported before its end. {event.outcome}".strip())
    return replace(
        state,
        imported=event,
        ended=e.RunEnded(status="imported", answer=answer),
        config=state.config.model_copy(update={"pool": None, "triggers": Triggers()}),
        agenda=replace(state.agenda, sleep=None, asleep_since=None, wakes=()),
        stage="between" if state.agenda.sleep else state.stage,
        hold=None,
        question=None,
        gate=None,
        deferred=(),
        in_flight=None,
        rollback=None,
        pausing=False,
        stepping=None,
        accepted=False,
    )
