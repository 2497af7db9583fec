"""Waking a run, its agenda, and its memory of the past."""

import re
from argparse import Namespace

from workbench.cli import inputs
from workbench.cli.commands.steering import done
from workbench.cli.printing import print_json, say
from workbench.client import Run, Workbench
from workbench.client.describe import moment_words
from workbench.client.lasting import agenda as agendas
from workbench.core.deciding import remembering
from workbench.core.errors import BadInput
from workbench.core.folding.waking import period, timetable
from workbench.core.money import format_usd
from workbench.core.text import one_line

_WORDS = {
    "running": "The run has it.",
    "sleeping": "The run has it, and wakes when its cap on wakes allows.",
    "waiting": "The run has it, and still waits for you.",
}


def wake(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    run.wake(arguments.text and inputs.text_or_file(arguments.text))
    return done(run, arguments, _WORDS.get(run.summary().status, _WORDS["running"]))


def agenda(arguments: Namespace) -> int:
    workbench = Workbench()
    changes = arguments.clear or arguments.schedule or arguments.watch or arguments.after_run
    if arguments.run:
        return _of_run(workbench, workbench.run(arguments.run), arguments, changes)
    if changes or arguments.until or inputs.standing(arguments, None):
        raise BadInput("Name the run to change.")
    runs = agendas.sleepers(workbench)
    if arguments.json:
        print_json([run.model_dump(mode="json") for run in runs])
        return 0
    for run in runs:
        say(f"{run.id}  {moment_words(run.alarm or 0)}  {one_line(run.title, 40)}\n  {one_line(run.detail, 200)}")
    if not runs:
        say("Nobody sleeps.")
    return 0


def _of_run(workbench: Workbench, run: Run, arguments: Namespace, changes: bool) -> int:
    config = run.state().config
    standing, old = inputs.standing(arguments, config.standing), config.triggers
    if changes:
        kept = [() if arguments.clear else each for each in (old.schedules, old.watch, old.after_runs)]
        given = (arguments.schedule, arguments.watch, arguments.after_run)
        agendas.set_triggers(workbench, run, *([*a, *b] for a, b in zip(kept, given, strict=True)))
    if standing and standing != config.standing:
        agendas.set_standing(run, standing)
    if arguments.until:
        agendas.reschedule(run, arguments.until)
    state = run.state()
    lines = (
        [f"{moment_words(state.agenda.sleep.until)}  its timer: {state.agenda.sleep.reason}"]
        if state.agenda.sleep
        else []
    )
    lines += [f"{moment_words(at)}  {cause}" for at, cause in timetable(state)]
    lines += [f"When {path} changes" for path in state.config.triggers.watch]
    lines += [f"When run {other} ends" for other in state.config.triggers.after_runs]
    if standing := state.config.standing:
        used, cap = period(state), f" of {format_usd(standing.max_nano_usd)}" if standing.max_nano_usd else ""
        rounds = f"{used.rounds} of {standing.max_rounds} rounds"
        lines.append(f"Its last {standing.period}: {rounds}, {format_usd(used.nano_usd)}{cap}")
    return done(run, arguments, "\n".join(lines) or "Only `wake` wakes it.")


def recall(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    state = run.state()
    number = re.fullmatch(r"m?([0-9]{1,15})", (arguments.entry or "").lower())
    if arguments.entry and not number:
        raise BadInput(f"{arguments.entry!r} is not an entry's id, such as m412.")
    memories = agendas.open_memory(run, int(number[1])) if number else state.agenda.memories
    if arguments.json:
        print_json([{"id": memory.id, **memory.model_dump()} for memory in memories])
    else:
        say("\n".join(remembering.line(memory, state.config.zone) for memory in memories) or "Nothing yet.")
    return 0
