"""An experiment's report, as JSON and as CSV."""

import csv
import io
from typing import Literal

from workbench.core.messages import ROLES, Json
from workbench.core.text import printable
from workbench.evaluate.experiments.figures import METHOD, Figures, by_arm, by_task
from workbench.evaluate.experiments.model import SCRIPTED_NOTE, Experiment, Trial

Rows = Literal["arms", "tasks", "trials"]


def as_json(experiment: Experiment) -> Json:
    return experiment.model_dump(mode="json", exclude={"trials", "digests"}) | {
        "scripted": experiment.scripted,
        "note": SCRIPTED_NOTE if experiment.scripted else "",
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
    table = [row | {"note": SCRIPTED_NOTE if experiment.scripted else ""} for row in table]
    text = io.StringIO()
    csv.writer(text).writerows([*map(list, table[:1]), *(map(_cell, row.values()) for row in table)])
    return text.getvalue()


def _row(row: Figures) -> Json:
    unknown = {} if row.claims_known else {"said_done": None, "false_completions": None}
    return row.model_dump(exclude={"claims_known"} if row.task else {"claims_known", "task"}) | unknown


def _trial(trial: Trial) -> Json:
    false = None if trial.said_done is None else trial.false_completion
    derived = {"false_completion": false, "tokens": trial.tokens, "usd": trial.usd}
    return trial.model_dump(exclude={"usage"}) | derived


def _tokens_by_role(trial: Trial) -> Json:
    used = {role: usage.input_tokens + usage.output_tokens for role, usage in trial.usage.items()}
    return {f"{role}_tokens": used.get(role, 0) for role in ROLES}


def _flat(row: Figures) -> Json:
    shares = {f"{role}_share": row.role_shares.get(role, 0.0) if row.tokens else None for role in ROLES}
    return {name: value for name, value in _row(row).items() if name != "role_shares"} | shares


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return round(value, 9) if isinstance(value, float) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # or a spreadsheet would run it
