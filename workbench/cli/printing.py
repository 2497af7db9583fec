"""Summaries for a person to read. Text from models and tools never reaches the terminal as an escape."""

import json
import time

from workbench.client.describe import cost_words, countdown, status_words
from workbench.core.summary import Summary
from workbench.core.text import printable

_NEXT = {
    "question": 'workbench answer {id} "…"',
    "budget": "workbench resume {id}, with a higher --max-usd, --max-tokens or --max-rounds",
    "gate": "workbench approve {id}, or workbench deny {id}",
}


def say(text: str = "") -> None:
    print(printable(text))


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_summary(summary: Summary, as_json: bool) -> None:
    if as_json:
        print_json(summary.model_dump(mode="json"))
        return
    say(f"\n{headline(summary)}")
    if summary.answer or summary.detail:
        say(f"\n{summary.answer or summary.detail} {countdown(summary, time.time())}".rstrip())
    for choice in summary.choices:
        say(f"  - {choice}")
    if summary.going:
        say(f"\nFollow it: workbench wait {summary.id}")
    elif summary.reason:
        say("\nNext: " + _NEXT.get(summary.reason, "workbench resume {id}").format(id=summary.id))


def headline(summary: Summary) -> str:
    usage = summary.usage
    parts = [
        f"Run {summary.id}: {status_words(summary)}",
        f"round {summary.round} of {summary.max_rounds}",
        f"{summary.nodes_verified} of {summary.nodes} verified",
        f"{'about ' if usage.estimated else ''}{usage.input_tokens + usage.output_tokens:,} tokens",
        "scripted model" if summary.scripted else cost_words(usage),
    ]
    return " · ".join(parts)
