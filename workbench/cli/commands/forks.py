"""Forking, comparing, and changing the original folder."""

from argparse import Namespace
from itertools import zip_longest

from workbench.cli import inputs
from workbench.cli.commands.planning import plan_json, plan_words
from workbench.cli.printing import print_json, print_summary, say
from workbench.cli.progress import counting
from workbench.client import Run, Workbench
from workbench.client.describe import describe, status_words
from workbench.client.exchanging.adopting import NOT_TAKEN
from workbench.client.forks.forking import ForkSpec
from workbench.client.history import comparing
from workbench.core.errors import BadInput
from workbench.core.events import RunForked
from workbench.core.inputs.amounts import parse_count
from workbench.core.messages import ROLES, Json, Role
from workbench.core.money import NANO, format_usd
from workbench.core.plan_edits import AddNode
from workbench.core.text import count, duration, one_line

_COLUMN = 58


def fork(arguments: Namespace) -> int:
    spec = ForkSpec(
        at=inputs.flag(arguments, "at", parse_count),
        into=arguments.into,
        model=inputs.model(arguments, ""),
        roles={role: inputs.model(arguments, f"{role}_") for role in ROLES},
        prompts=dict(map(_prompt, arguments.prompt)),
        guidance=arguments.say,
        plan_edits=[AddNode(title=title) for title in arguments.add_node],
        result=arguments.result and inputs.text_or_file(arguments.result),
        breakpoints=arguments.breakpoints,
        caps=inputs.caps(arguments),
        rebuildable=not arguments.no_rebuildable,
        trust=arguments.trust,
    )
    with counting("Copying", quiet=arguments.json) as progress:
        made = Workbench().run(arguments.run).fork(spec, progress)
    summary, forked = made.summary(), made.log.before(made.log.last_seq() + 1, 1, kinds=[RunForked.kind])[0].event
    assert isinstance(forked, RunForked)
    if arguments.json:
        print_json(summary.model_dump(mode="json") | {"notes": forked.notes})
    else:
        say("\n".join([f"Forked into {summary.workspace}.", *forked.notes]))
        if any(note.startswith(NOT_TAKEN) for note in forked.notes):
            say("If the bundle is your own, fork it with --trust to keep its settings.")
        print_summary(summary, False)
    return 0


def _prompt(given: str) -> tuple[Role, str]:
    name, _, text = given.partition("=")
    for role in ROLES:
        if role == name.strip().lower():
            return role, inputs.text_or_file(text)
    raise BadInput(f"--prompt: write ROLE=TEXT or ROLE=@FILE, where ROLE is one of {', '.join(ROLES)}.")


def transfer(arguments: Namespace) -> int:
    from workbench.client.forks import transfers

    run, preview = Workbench().run(arguments.run), arguments.dry_run
    if arguments.verb == "rewind":
        result = transfers.rewind(
            run, inputs.flag(arguments, "at", parse_count) or 0, git=arguments.git, preview=preview
        )
    elif arguments.verb == "apply":
        result = transfers.apply(run, git=arguments.git, preview=preview)
    else:
        result = transfers.undo(run, preview=preview)
    if arguments.json:
        print_json(vars(result) | {"changes": [dict(change) for change in result.changes]})
        return 0
    say(f"{count(len(result.changes), 'file')} {'changed' if result.done else 'would change'} in {result.folder}.")
    lines = [f"  {change.change} {change.path}" for change in result.changes]
    lines += [*(f"  Conflict, left as it is: {conflict}" for conflict in result.conflicts), *result.notes]
    lines += [result.diff] if preview else []
    lines += [f"Run {result.run} goes on from there: workbench resume {result.run}"] if result.run else []
    lines += [f"To undo: workbench undo {run.id}"] if result.done and result.changes and result.kind != "undo" else []
    say("\n".join(lines))
    return 0


def compare(arguments: Namespace) -> int:
    workbench = Workbench()
    first = workbench.run(arguments.run)
    if arguments.other:
        left, right = first, workbench.run(arguments.other)
    elif parent := first.summary().parent:
        left, right = workbench.run(parent), first
    else:
        raise BadInput(f"Run {first.id} is no fork. Name the run to compare it with.")
    found = comparing.compare(left, right)
    old, new = found.left.state.tree, found.right.state.tree
    diff = left.diff(old, new, limit=10**7) if arguments.diff and old and new else None
    told = [_transcript(run, found.parted_at) if arguments.transcript else [] for run in (left, right)]
    if arguments.json:
        sides = {"left": _side_json(found.left, told[0]), "right": _side_json(found.right, told[1])}
        print_json({"parted_at": found.parted_at, **sides, "changes": [dict(c) for c in found.changes], "diff": diff})
        return 0
    say(f"They part after event {found.parted_at}." if found.parted_at else "They share no event.")
    for one, other in zip(_sections(found.left, told[0]), _sections(found.right, told[1]), strict=True):
        for a, b in zip_longest(["", *one], ["", *other], fillvalue="") if one or other else ():
            say(f"{_cell(a):<{_COLUMN}}  {_cell(b)}".rstrip())
    if found.left.state.foreign_record or found.right.state.foreign_record:
        say("\nFiles cannot be compared, since a run was imported without them.")
        return 0
    say(f"\nFrom the left to the right: {count(len(found.changes), 'file')}")
    say("\n".join([*(f"  {change.change} {change.path}" for change in found.changes), diff or ""]).rstrip())
    return 0


def _cell(text: str) -> str:
    indent = len(text) - len(text.lstrip(" "))
    return " " * indent + one_line(text, max(_COLUMN - indent, 10))


def _transcript(run: Run, after: int) -> list[str]:
    return [f"{record.seq} {line.title}" for record in run.log.records(after) if (line := describe(record))]


def _sections(side: comparing.Side, transcript: list[str]) -> list[list[str]]:
    head = [
        f"Run {side.summary.id}: {status_words(side.summary)}",
        f"Executor: {side.state.config.models.executor.label}",
        f"{format_usd(side.nano_usd)}, {side.tokens:,} tokens, {count(side.model_calls, 'model call')}",
        f"{count(side.rounds, 'more round')}, {duration(side.seconds)} of work",
    ]
    verdicts = [
        f"Round {j.round} {'passed' if j.verdict.passed else 'failed'}: {j.verdict.title}" for j in side.verdicts
    ]
    return [head, [line for text in plan_words(side.state) for line in text.splitlines()], verdicts, transcript]


def _side_json(side: comparing.Side, transcript: list[str]) -> Json:
    verdicts = [{"seq": j.seq, "round": j.round, **j.verdict.model_dump(mode="json")} for j in side.verdicts]
    return {
        "run": side.summary.model_dump(mode="json"),
        "plan": plan_json(side.state),
        "verdicts": verdicts,
        "usd": None if side.nano_usd is None else side.nano_usd / NANO,
        **{name: getattr(side, name) for name in ("tokens", "model_calls", "seconds", "rounds")},
        "transcript": transcript,
    }
