"""A run's state in words."""

import math

from workbench.client.describe.line import WAITING, moment_words
from workbench.core.forecast import forecast
from workbench.core.money import NANO, format_usd
from workbench.core.plan import Node
from workbench.core.state import State
from workbench.core.summary import Summary, UsageSummary

_ENDED = {
    "verified": "Verified",
    "claimed": "Claimed",
    "imported": "Imported",
    "failed": "Not verified",
    "stopped": "Stopped",
    "sleeping": "Sleeping",
}


def status_words(summary: Summary) -> str:
    if summary.trouble:
        return "Damaged" if summary.trouble == "damaged" else "From a newer version"
    if summary.behind:
        return "Queued"
    if summary.interrupted and summary.reason == "paused":
        return "Interrupted"
    if summary.accepted:
        return "Accepted by you"
    if summary.reason:
        return WAITING[summary.reason]
    return _ENDED.get(summary.status, "Retrying" if summary.retry_at else "Running")


def countdown(summary: Summary, now: float) -> str:
    if summary.status == "sleeping" and summary.alarm:
        return f"It wakes at {moment_words(summary.alarm)}."
    return f"Trying again in {max(0, math.ceil(summary.retry_at - now))} s" if summary.retry_at else ""


def cost_words(usage: UsageSummary) -> str:
    if usage.usd is None:
        return "cost unknown"
    return f"{'about ' if usage.estimated else ''}{format_usd(round(usage.usd * NANO))}"


def forecast_words(state: State) -> str:
    ahead = forecast(state)
    if ahead is None:
        return ""
    low, high = (format_usd(n) if ahead.unit == "nano_usd" else f"{n:,} tokens" for n in (ahead.low, ahead.high))
    warning = (
        f" That {'passes' if ahead.cap and ahead.low > ahead.cap else 'may pass'} the cap." if ahead.passes_cap else ""
    )
    return f"{low} to {high} in all, for the work now in the plan.{warning}"


def seen_words(state: State, node: Node) -> str:
    if not node.person_edited:
        return ""
    return (
        "the manager has seen your edit" if node.person_edited <= state.manager_saw else "not seen by the manager yet"
    )
