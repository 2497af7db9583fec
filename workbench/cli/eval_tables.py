"""Experiments for a person to read in a terminal."""

import textwrap
import time
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from workbench.core.messages import ROLES, Json
from workbench.core.text import count, duration, one_line
from workbench.evaluate.experiments.figures import METHOD, Figures, by_arm, by_task
from workbench.evaluate.experiments.model import Experiment, Skipped, Trial, dollars
from workbench.evaluate.experiments.validation import Validity

_FIGURES = ("Passed", "Rate (95%)", "False done", "Errors", "Tokens", "Cost", "Time", "M/E/A")
_KEY = (
    "False done: said done, and the verifier disagreed, of all that said done. Tokens, cost and time are totals; "
    "~ marks an estimate. M/E/A: the manager's, executor's and auditor's percent of the tokens."
)
_MOST_ERRORS = 10


def report(experiment: Experiment, rows: str) -> list[str]:
    trials = experiment.trials
    lines = [f"Experiment {experiment.id} ({one_line(experiment.name)}): {_standing(experiment)}"]
    lines += filter(None, (one_line(experiment.note, 500), experiment.detail))
    if any(trial.status != "pending" for trial in trials):
        if rows == "tasks":
            cells = [(row.task or "", *_figures(row)) for row in by_task(trials)]
            lines += ["", *_table(("Task", "Workflow", "Model", *_FIGURES), cells)]
        elif rows == "trials":
            heads = ("Task", "Workflow", "Model", "Repeat", "Run", "Result", "Reward", "Ended", "Tokens", "Time")
            lines += ["", *_table(heads, [_trial(trial, experiment) for trial in trials])]
        lines += ["", *_table(("Workflow", "Model", *_FIGURES), [_figures(row) for row in by_arm(trials)])]
        lines += ["", *textwrap.wrap(f"{METHOD} {_KEY}", 100)]
    if errors := experiment.errors:
        lines += ["", f"{count(len(errors), 'error')}, counted neither as passes nor as failures:"]
        lines += [
            f"  {one_line(each.task)}, run {each.run or 'none'}: {one_line(each.error, 400)}"
            for each in errors[:_MOST_ERRORS]
        ]
    lines += _skipped(experiment.skipped)
    if experiment.status == "running":
        lines += ["", f"Follow it: workbench experiments show {experiment.id}"]
    elif experiment.setup and (experiment.resumable or errors):
        caps = {" --max-usd MORE": experiment.setup.max_nano_usd, " --max-tokens MORE": experiment.setup.max_tokens}
        more = "".join(flag for flag, cap in caps.items() if cap and experiment.status == "budget")
        lines += ["", f"Next: workbench eval --resume {experiment.id}{' --retry-errors' if errors else ''}{more}"]
    return lines


def tally(experiment: Experiment) -> str:
    trials = experiment.trials
    counted, usd = Counter(trial.status for trial in trials), experiment.usd
    parts = [f"{counted['passed']} passed", f"{counted['failed']} failed"]
    parts += [count(counted["error"], "error")] if counted["error"] else []
    parts += [f"{sum(trial.tokens for trial in trials):,} tokens"]
    return " · ".join(parts + ([] if usd is None else [dollars(usd)]))


def brief(experiment: Experiment) -> Json:
    counts = {"trials": len(experiment.trials), "done": experiment.done, "scripted": experiment.scripted}
    return experiment.model_dump(include={"id", "name", "created_at", "status", "detail", "source"}) | counts


def listing(experiments: Sequence[Experiment]) -> list[str]:
    if not experiments:
        return ["There is no experiment yet. Try: workbench eval --bundled --model scripted:liar"]
    rows = [
        (
            each.id,
            time.strftime("%Y-%m-%d %H:%M", time.localtime(each.created_at)),
            _standing(each),
            each.name + (" (scripted)" if each.scripted else ""),
        )
        for each in experiments
    ]
    return _table(("Id", "Began", "Status", "Name"), rows)


def validity(found: Sequence[Validity], skipped: Sequence[Skipped]) -> list[str]:
    rows = [(v.task, _reward(v.solution), _reward(v.nothing), "no" if v.problems else "yes") for v in found]
    problems = [f"{one_line(each.task)}: {one_line(problem, 400)}" for each in found for problem in each.problems]
    return _table(("Task", "Solution", "Nothing", "Valid"), rows) + [""] * bool(problems) + problems + _skipped(skipped)


def _standing(experiment: Experiment) -> str:
    words = {"budget": "out of budget", "trouble": "stopped by errors"}.get(experiment.status, experiment.status)
    return f"{words}, {experiment.done:,} of {count(len(experiment.trials), 'trial')}"


def _skipped(skipped: Sequence[Skipped]) -> list[str]:
    lines = [f"  {one_line(each.task)}: {one_line(each.why, 300)}" for each in skipped]
    return ["", f"{count(len(skipped), 'task')} skipped:", *lines] if skipped else []


def _figures(row: Figures) -> tuple[str, ...]:
    rate = "-" if row.pass_rate is None else f"{row.pass_rate:.0%} ({(row.low or 0) * 100:.0f}-{row.high or 0:.0%})"
    return (
        row.workflow,
        row.model,
        f"{row.passed}/{row.judged}",
        rate,
        f"{row.false_completions}/{row.said_done}" if row.claims_known else "unknown" if row.judged else "-",
        str(row.errors),
        f"{'~' * row.estimated}{row.tokens:,}" if row.tokens else "-",
        dollars(row.usd),
        duration(row.seconds),
        "/".join(f"{row.role_shares.get(role, 0) * 100:.0f}" for role in ROLES) if row.tokens else "-",
    )


def _trial(trial: Trial, experiment: Experiment) -> tuple[str, ...]:
    paused = trial.status == "running" and experiment.status not in ("running", "interrupted")
    result = "false done" if trial.false_completion else "paused" if paused else trial.status
    which = (trial.task, trial.workflow, trial.model, str(trial.repeat), trial.run or "-")
    tokens = f"{trial.tokens:,}" if trial.tokens else "-"
    return (*which, result, _reward(trial.reward), trial.ending or "-", tokens, duration(trial.seconds))


def _reward(reward: float | None) -> str:
    return "-" if reward is None else f"{reward:g}"


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    table = [heads, *([one_line(cell, 70) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    ]
