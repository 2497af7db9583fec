"""Breakpoints, edits at a stop, replay and bisect."""

from argparse import Namespace
from dataclasses import asdict

from workbench.cli import inputs
from workbench.cli.commands.gates import read_arguments
from workbench.cli.commands.steering import done
from workbench.cli.printing import next_lines, print_json, say
from workbench.client import Workbench
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count
from workbench.core.text import count
from workbench.core.verdicts import check_outcome


def breakpoints(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    if arguments.verb == "remove":
        run.debugger.remove_breakpoints(*arguments.specs)
    elif arguments.verb != "list":
        run.debugger.add_breakpoints(*arguments.specs, enabled=arguments.verb == "add")
    points = run.state().config.breakpoints
    if arguments.json:
        print_json([{"spec": point.spec, "enabled": point.enabled} for point in points])
    else:
        lines = [f"{point.spec}  ({point.words}{'' if point.enabled else ', off'})" for point in points]
        say("\n".join(lines) or "No breakpoints.")
    return 0


def next_action(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    if arguments.skip or arguments.result is not None:
        run.debugger.skip_next(arguments.result and inputs.text_or_file(arguments.result))
        return done(run, arguments, "Skipped.")
    if arguments.arguments is not None:
        run.debugger.edit_next(read_arguments(inputs.text_or_file(arguments.arguments)) or {})
        return done(run, arguments, "Edited. `step` or `resume` runs it.")
    if not (action := run.summary().next_action):
        raise BadInput("No call is pending. `pause` or a breakpoint stops the run, and `step` takes it to a call.")
    editable = run.debugger.editable()
    action = action.model_copy(update={"arguments": editable.arguments}) if editable else action
    if arguments.json:
        print_json(action.model_dump(mode="json") | {"editable": editable is not None})
    else:
        say("\n".join([*next_lines(action), *([] if action.tool else action.arguments.values())]))
    return 0


def replace(arguments: Namespace) -> int:
    run = Workbench().run(arguments.run)
    run.debugger.replace_result(inputs.text_or_file(arguments.text), inputs.flag(arguments, "seq", parse_count))
    return done(run, arguments, "Replaced. The model gets it as yours.")


def replay(arguments: Namespace) -> int:
    result = Workbench().run(arguments.run).debugger.replay()
    if arguments.json:
        print_json(asdict(result))
    elif result.imported:
        say(f"Read {count(result.events, 'event')}. Another tool decided them, so there is nothing to compare.")
    elif result.diverged_at is None:
        say(f"No divergence in {count(result.events, 'event')}.")
    else:
        say(
            f"Diverged at event {result.diverged_at}.\n  The engine: {result.expected}\n  Recorded:   {result.recorded}"
        )
    return 0 if result.diverged_at is None else 1


def bisect(arguments: Namespace) -> int:
    from workbench.client.history import bisecting

    def tell(probe: bisecting.Probe) -> None:
        if not arguments.json:
            say(f"After event {probe.seq}: {check_outcome(probe.result)}")

    after = None if arguments.after is None else parse_count(arguments.after)
    run, through = Workbench().run(arguments.run), inputs.flag(arguments, "to", parse_count)
    found = bisecting.bisect(run, arguments.check, after=after or 0, through=through, on_probe=tell)
    culprit = found.culprit
    if arguments.json:
        probes = [{"seq": probe.seq, "outcome": probe.result.outcome} for probe in found.probes]
        more = {"outcome": found.outcome, "detail": found.in_words(), "probes": probes, "complete": found.complete}
        print_json((culprit.model_dump(mode="json") if culprit else {"seq": None, "call_id": None}) | more)
        return 0
    say(f"\n{found.in_words()}")
    if culprit:
        say(f"\n{culprit.diff}\nFork from just before it: workbench fork {run.id} --at {culprit.seq - 1}")
    return 0
