"""An experiment's report, as JSON and as CSV."""

import csv
import io
import json
from pathlib import Path
from typing import Literal

from workbench.core.messages import ROLES, Json
from workbench.core.text import printable
from workbench.evaluate.experiments.figures import METHOD, Figures, by_arm, by_task
from workbench.evaluate.experiments.model import Experiment, Trial
from workbench.exchange.writing import replacing

Rows = Literal["arms", "tasks", "trials"]


def as_json(experiment: Experiment) -> Json:
    return experiment.model_dump(mode="json", exclude={"trials", "digests"}) | {
        "scripted": experiment.scripted,
        "note": experiment.note,
        "method": METHOD,
        "arms": [_row(row) for row in by_arm(experiment.trials)],
        "tasks": [_row(row) for row in by_task(experiment.trials)],
        "trials": [_trial(trial) | {"usage": trial.model_dump()["usage"]} for trial in experiment.trials],
    }


def as_csv(experiment: Experiment, rows: Rows = "arms") -> str:
    """A figure that is not known is an empty cell."""
    if rows == "trials":
        table = [_trial(trial) | _tokens_by_role(trial) for trial in experiment.trials]
    else:
        table = [_flat(row) for row in (by_arm if rows == "arms" else by_task)(experiment.trials)]
    table = [row | {"note": experiment.note} for row in table]
    text = io.StringIO()
    csv.writer(text).writerows([*map(list, table[:1]), *(map(_cell, row.values()) for row in table)])
    return text.getvalue()


def save_report(experiment: Experiment, rows: Rows | None, path: str | Path) -> None:
    """As CSV, or with no `rows` as JSON."""
    text = as_csv(experiment, rows) if rows else json.dumps(as_json(experiment), indent=2) + "\n"
    with replacing(path) as file:  # without the mark, Excel reads CSV in a local encoding
        file.write(text.encode("utf-8-sig" if rows else "utf-8", errors="replace"))


def _row(row: Figures) -> Json:
    unknown = {} if row.claims_known else {"said_done": None, "false_completions": None}
    return row.model_dump(exclude={"claims_known"} if row.task else {"claims_known", "task"}) | unknown | _tokens(row)


def _trial(trial: Trial) -> Json:
    false = trial.false_completion if trial.judged and trial.said_done is not None else None
    return trial.model_dump(exclude={"usage"}) | {"false_completion": false, **_tokens(trial), "usd": trial.usd}


def _tokens(of: Trial | Figures) -> Json:
    """An agent that reported no usage has not used nothing."""
    return {"tokens": of.tokens or (None if of.usd is None else 0)}


def _tokens_by_role(trial: Trial) -> Json:
    used = {role: usage.input_tokens + usage.output_tokens for role, usage in trial.usage.items()}
    return {f"{role}_tokens": used.get(role, 0) if trial.tokens else None for role in ROLES}


def _flat(row: Figures) -> Json:
    shares = {f"{role}_share": row.role_shares.get(role, 0.0) if row.tokens else None for role in ROLES}
    return {name: value for name, value in _row(row).items() if name != "role_shares"} | shares


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return round(value, 9) if isinstance(value, float) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # or a spreadsheet would run it
