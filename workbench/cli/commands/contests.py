"""Best of N."""

from argparse import Namespace

from workbench.cli import inputs
from workbench.cli.commands.steering import done
from workbench.cli.printing import print_json, say
from workbench.cli.progress import counting
from workbench.client import ModelSpec, Workbench
from workbench.client.describe import status_words
from workbench.client.forks import contests
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count
from workbench.core.money import format_usd
from workbench.core.text import count


def best_of(arguments: Namespace) -> int:
    workbench = Workbench()
    run = member = workbench.run(arguments.run)
    if arguments.count is not None:
        with counting("Copying", quiet=arguments.json) as progress:
            member = contests.start(
                workbench,
                run,
                parse_count(arguments.count),
                models=[ModelSpec(name) for name in arguments.model],
                number=inputs.flag(arguments, "round", parse_count),
                max_nano_usd=inputs.flag(arguments, "max_usd", inputs.read_nano_usd),
                progress=progress,
            )[0]
    if not (tries := contests.contest_of(workbench, member.id)):
        raise BadInput(f"Run {run.id} has no tries yet. Say how many to make.")
    if not arguments.json:
        say(f"Waiting for {', '.join(summary.id for summary in tries)}.")
    for summary in tries:
        workbench.run(summary.id).wait()
    ranked = contests.standings(workbench, member.id)
    best, settled = ranked[0], all(standing.settled for standing in ranked)
    kept = best.summary.id if settled and best.passed and not arguments.pick and not best.summary.ended else None
    if kept:
        contests.keep(workbench, workbench.run(kept))
        ranked = contests.standings(workbench, member.id)
    if arguments.json:
        print_json({"kept": kept, "tries": [_json(standing) for standing in ranked]})
    else:
        say("\n".join([*map(_line, ranked), "", _next(kept, settled, run.id)]))
    return 3 if not settled else 0 if best.passed else 1


def keep(arguments: Namespace) -> int:
    workbench = Workbench()
    run = workbench.run(arguments.run)
    contests.keep(workbench, run)
    return done(run, arguments, _next(run.id, True, run.id))


def _json(standing: contests.Standing) -> dict[str, object]:
    found = {name: getattr(standing, name) for name in ("model", "passed", "failing_checks", "settled")}
    return standing.summary.model_dump(mode="json") | found


def _line(standing: contests.Standing) -> str:
    verdict = ("passed" if standing.passed else "failed") if standing.verdict else status_words(standing.summary)
    cost = f"{format_usd(standing.spend.nano_usd)}, {standing.spend.usage.total:,} tokens"
    checks = count(standing.failing_checks, "failing check")
    return f"{standing.summary.id}  {verdict}, {checks}, {cost}  {standing.model}  {standing.summary.workspace}"


def _next(kept: str | None, settled: bool, run_id: str) -> str:
    if kept:
        return f"Kept {kept}. `workbench resume {kept}` goes on, and `workbench apply {kept}` takes its files."
    if not settled:
        return f"Some tries wait for you. See `workbench inbox`, then run `workbench best-of {run_id}` again."
    return "Choose one with `workbench keep RUN`."
