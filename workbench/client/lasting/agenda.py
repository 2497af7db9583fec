"""Who sleeps until when, and a person's changes to that."""

from collections.abc import Sequence

from workbench.client.run import Run
from workbench.client.starting.scheduling import checked_standing, checked_triggers, parse_moment
from workbench.client.workbench import Workbench
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.agenda import Memory, Standing
from workbench.core.config import KEY_VARIABLES
from workbench.core.deciding import remembering
from workbench.core.errors import BadInput
from workbench.core.steering.obeying import events_for
from workbench.core.summary import Summary
from workbench.store import keys


def sleepers(workbench: Workbench) -> list[Summary]:
    """The runs that will go on by themselves, soonest first."""
    return sorted((run for run in workbench.runs() if run.alarm is not None), key=lambda run: run.alarm or 0)


def reschedule(run: Run, until: str) -> None:
    send(run, c.Reschedule(until=parse_moment(until, run.state().config.zone)))


def set_triggers(
    workbench: Workbench, run: Run, schedules: Sequence[str], watch: Sequence[str], after_runs: Sequence[str]
) -> None:
    """They replace those that it has."""
    config = run.state().config
    others = [other if other in config.triggers.after_runs else workbench.run(other).id for other in after_runs]
    send(run, c.SetAgenda(triggers=checked_triggers(schedules, watch, others, config.workspace)))


def set_standing(run: Run, standing: Standing) -> None:
    send(run, c.SetAgenda(standing=checked_standing(standing)))


def send(run: Run, command: c.Command) -> None:
    events_for(run.state(), command)  # a wrong one is refused without starting a worker
    run.send(command)


def key_warning(run: Run) -> str:
    """A key that only the service's memory holds is gone after a restart, which a sleeper may well outlast."""
    for model in (model for model in run.state().config.models.all() if model.has_wire):
        if keys.find(model.provider, model.base_url, run.link.keys) and not keys.saved(model.provider, model.base_url):
            return (
                f"The key for {model.id} is not in the keyring, so after a restart this run will wait for it. "
                f"Save it in Settings or with `workbench provider set {model.provider} --key`, "
                f"or set {KEY_VARIABLES[model.provider]} and resume the run then."
            )
    return ""


def open_memory(run: Run, seq: int) -> list[Memory]:
    """A summary's parts, or an event with its whole text."""
    found = run.log.after(seq - 1, 1, through=seq)
    if not found or not remembering.memory_of(found[0]):
        raise BadInput(f"Run {run.id} has no memory m{seq}.")
    parts = found[0].event.parts if isinstance(found[0].event, e.MemorySummarised) else (seq,)
    records = (run.log.after(part - 1, 1)[0] for part in parts)
    return [memory for record in records if (memory := remembering.memory_of(record, whole=True))]
