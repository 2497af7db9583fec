"""Events and summaries in words, for the terminal and the window alike. All of it is plain text."""

from workbench.client.describe.imports import of_import
from workbench.client.describe.influences import of_debugging, of_plugins, of_steering, of_waking
from workbench.client.describe.line import Line, Tone, moment_words
from workbench.client.describe.status import cost_words, countdown, forecast_words, seen_words, status_words
from workbench.client.describe.work import of_round, of_run, of_turn
from workbench.core import events as e
from workbench.core.plan_edits import describe_edit

__all__ = [
    "Line",
    "Tone",
    "cost_words",
    "countdown",
    "describe",
    "forecast_words",
    "moment_words",
    "seen_words",
    "status_words",
]


def describe(record: e.Record) -> Line | None:
    """None for an event that only the machinery cares about."""
    event = record.event
    if isinstance(event, e.PlanEdited) and record.author == "person":
        return Line("person", "You changed the plan", "\n".join(map(describe_edit, event.edits)))
    return (
        of_import(event)
        or of_round(event)
        or of_turn(event)
        or of_run(event)
        or of_steering(event)
        or of_debugging(event)
        or of_plugins(event)
        or of_waking(record)
    )
