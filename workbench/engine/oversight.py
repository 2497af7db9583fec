"""Actions on the person's behalf: showing them a gate, and rolling a round back."""

import json

from workbench.api.journal import Host, Journal, Objects
from workbench.api.workplace import Workplace, WorkplaceError
from workbench.core.actions import OpenGate, RollBack
from workbench.core.events import AgentLeft, FilesRolledBack, GateOpened, ToolFinished
from workbench.core.text import excerpt
from workbench.engine.effects import moved, notice_changes
from workbench.engine.faults import boundary
from workbench.engine.recorder import Recorder

_LONGEST_PREVIEW = 60_000
_MOST_CONFLICTS = 50


async def open_gate(recorder: Recorder, workplace: Workplace, objects: Objects, action: OpenGate) -> None:
    gate, state = action.gate, recorder.state
    if gate.kind == "call" and state.turn and recorder.history.start:
        specs = json.loads(objects.get(recorder.history.start.tools_ref))
        if (
            gate.role
            and gate.tool
            and gate.tool.startswith("mcp__")
            and gate.tool not in (each["name"] for each in specs)
        ):
            specs = [spec.model_dump() for spec in (await workplace.equip(gate.role)).deferred]
        parameters = next((spec["parameters"] for spec in specs if spec["name"] == gate.tool), gate.parameters)
        call = state.turn.queue[0].call
        preview = excerpt((call.agent and call.agent.preview) or await workplace.preview(call), _LONGEST_PREVIEW)
        gate = gate.model_copy(update={"parameters": parameters, "detail": preview})
    if recorder.state is state:  # else the person spoke meanwhile, and it is decided again
        recorder.commit(GateOpened(gate=gate))


async def roll_back(
    recorder: Recorder, workplace: Workplace, journal: Journal, host: Host, action: RollBack, *, again: bool
) -> None:
    """`again`: a worker that died may have begun it. What is already reversed stays so."""
    steps = [
        (event.before, event.tree)
        for record in journal.records(0, kinds=[ToolFinished.kind, AgentLeft.kind])
        if record.round == action.number and isinstance(event := record.event, ToolFinished | AgentLeft)
        if event.before and event.tree and event.before != event.tree
    ]
    try:
        if holder := host.claim_folder():
            raise WorkplaceError(f"run {holder} is working in this folder")
        await notice_changes(recorder, workplace)
        merge = await workplace.roll_back(steps, git=action.git)
        boundary("rolled back")
        files = await moved(recorder.state, workplace, (await workplace.snapshot()).tree)
        done = FilesRolledBack(
            number=action.number, conflicts=merge.conflicts[:_MOST_CONFLICTS], resumed=again and bool(steps), **files
        )
    except WorkplaceError as error:
        done = FilesRolledBack(number=action.number, conflicts=(f"The rollback failed: {error}",))
    recorder.commit(done, author="person")
