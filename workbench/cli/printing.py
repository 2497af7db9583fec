"""Summaries for a person to read. Text from models and tools never reaches the terminal as an escape."""

import json
import time

from workbench.client.describe import cost_words, countdown, status_words
from workbench.core.gates import Gate
from workbench.core.summary import NextAction, Summary
from workbench.core.text import printable, visible

_NEXT = {
    "question": 'workbench answer {id} "…"',
    "budget": "workbench resume {id}, with a higher --max-usd, --max-tokens, --max-rounds or --max-time",
    "gate": "workbench approve {id}, or workbench deny {id}",
    "breakpoint": "workbench step {id}, or workbench resume {id}",
}


def say(text: str = "") -> None:
    print(printable(text))


def print_json(value: object) -> None:
    print(json.dumps(value))


def answer(as_json: bool, value: object, words: str) -> int:
    """A command's result, for a script or for a person. Returns its exit code."""
    if as_json:
        print_json(value)
    else:
        say(words)
    return 0


def print_summary(summary: Summary, as_json: bool) -> None:
    if as_json:
        print_json(summary.model_dump(mode="json"))
        return
    say(f"\n{headline(summary)}")
    for gate in summary.gates:
        say("\n" + "\n".join(gate_lines(gate)))
    if summary.answer or (summary.detail and summary.reason != "gate"):
        say(f"\n{summary.answer or summary.detail} {countdown(summary, time.time())}".rstrip())
    if summary.next_action:
        say("\n".join(next_lines(summary.next_action)))
    for choice in summary.choices:
        say(f"  - {choice}")
    if summary.going:
        say(f"\nFollow it: workbench wait {summary.id}")
    elif summary.status == "sleeping":
        say(f'\nTo wake it: workbench wake {summary.id} "…"')
    elif summary.reason:
        say("\nNext: " + _NEXT.get(summary.reason, "workbench resume {id}").format(id=summary.id))


def gate_lines(gate: Gate) -> list[str]:
    """All that an approval lets through. Nothing is cut or hidden here, since the person answers for it."""
    exact = gate.arguments.get("command") or (gate.subject if gate.detail else json.dumps(gate.arguments))
    lines = [f"Gate {gate.id}, {gate.tool or gate.kind}: {gate.why}"]
    lines += [f"  {line}" for text in (str(exact), gate.detail) for line in visible(text).splitlines()]
    lines += ["Approved, it runs once outside the sandbox (--inside keeps it in)."] if gate.needs_outside else []
    return lines + ([f"--always would save: allow {', '.join(gate.always)}"] if gate.always else [])


def next_lines(action: NextAction) -> list[str]:
    if not action.tool:
        return [f"Pending: a model call of the {action.role}"]
    values = {name: value if isinstance(value, str) else json.dumps(value) for name, value in action.arguments.items()}
    lines = [f"  {line}" for name, value in values.items() for line in visible(f"{name}: {value}").splitlines()]
    return [f"Pending: the {action.role}'s {action.tool}", *lines]


def headline(summary: Summary) -> str:
    usage = summary.usage
    parts = [
        f"Run {summary.id}: {status_words(summary)}",
        f"round {summary.round}" + (f" of {summary.max_rounds}" if summary.max_rounds else ""),
        f"{summary.nodes_verified} of {summary.nodes} verified" if summary.nodes or not summary.imported_from else "",
        f"{'about ' if usage.estimated else ''}{usage.input_tokens + usage.output_tokens:,} tokens",
        "scripted model" if summary.scripted else cost_words(usage),
    ]
    parts += ["caps are soft"] if summary.soft_caps else []
    if inherited := summary.inherited_usage:
        before = f"{inherited.input_tokens + inherited.output_tokens:,} tokens, {cost_words(inherited)}"
        parts.append(f"inherited from {summary.parent} at event {summary.forked_at}: {before}")
    return " · ".join(filter(None, parts))
