"""The events of an imported run."""

from workbench.client.describe.line import Line, Tone
from workbench.core import events as e
from workbench.core.money import format_usd
from workbench.core.text import count

_TONES: dict[e.Voice, Tone] = {
    "user": "person",
    "system": "quiet",
    "contract": "plain",
    "claim": "claim",
    "note": "plain",
}


def of_import(event: e.Event) -> Line | None:
    match event:
        case e.RunImported():
            made = [f"Made by {event.agent}{f', in {event.folder}' if event.folder else ''}."] if event.agent else []
            made += [f"{event.outcome} Fork it to go on.".strip()] if event.format == e.BUNDLE else []
            return Line("attention", f"Imported from {event.source}", "\n".join([*made, *event.notes, *event.warnings]))
        case e.TurnImported() if event.label:
            return Line("plain", event.label)
        case e.MessageImported():
            return Line(_TONES[event.voice], event.title, event.text)
        case e.VerdictImported():
            return Line("claim", f"Their audit {'passed' if event.passed else 'failed'}: {event.title}", event.text)
        case e.UsageImported():
            parts = [count(event.usage.total, "token")] if event.usage.total else []
            parts += [format_usd(event.nano_usd)] if event.nano_usd else []
            return Line("quiet", f"Given only in the source's total: {' and '.join(parts)}")
        case e.RunEnded(status="imported"):
            return Line("quiet", event.answer.headline)
    return None
