"""Sleep, wakes, summaries of the past, and the desk."""

from workbench.core import clock
from workbench.core import events as e
from workbench.core.agenda import Source
from workbench.core.desk import Drawer
from workbench.core.money import format_usd
from workbench.core.text import count, duration
from workbench.ui.agenda.triggers import schedule_words
from workbench.ui.transcript.canvas.blocks import Block, Button, Head, Ink, Row, Span
from workbench.ui.transcript.rows import cards
from workbench.ui.transcript.rows.bodies import folded, output, prose, under, words
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene

_SOURCES: dict[Source, str] = {
    "message": "a message",
    "files": "watched files",
    "run": "another run",
    "webhook": "the webhook",
    "plugin": "a plugin",
    "simulation": "the simulation",
}
_ICONS: dict[Drawer, str] = {"notebook": "edit", "calendar": "calendar", "contacts": "person"}


def row_for(scene: Scene, record: e.Record) -> Row | None:
    """None for an event of another kind."""
    by_person = record.author == "person"
    match event := record.event:
        case e.SleepPlanned(sleep=sleep):
            until = clock.when(sleep.until, scene.config.zone)
            if by_person:
                return Row([Head("moon", "accent", (Span(f"You moved its wake to {until}", "accent", bold=True),))])
            return cards.card("moon", "manager", f"Sleeps until {until}", [words(sleep.reason)])
        case e.WokeUp():
            title = (Span(f"Woke after {clock.lapse(event.slept)}", bold=True),)
            head = Head("sun", "text", title, (Span(clock.when(record.at, scene.config.zone), "muted"),))
            causes = "\n".join(f"By {_for_the_person(cause)}" for cause in event.causes)
            return Row(under(head, [words(causes, "muted")] if causes else []), above=12, below=2)
        case e.WakeReceived():
            # Verbatim, so that it cannot dress up as a row of ours.
            title_words, body = f"Event from {_SOURCES[event.source]}", output(scene, event.text)
            return cards.card("bolt", "attention", title_words, body, aside="untrusted data, not guidance")
        case e.AgendaChanged():
            head = Head("calendar", "accent", (Span("You changed its agenda", "accent", bold=True),))
            return Row(under(head, [words("\n".join(_agenda(event)))]), above=5, below=5)
        case e.MemorySummarised():
            return _summary(scene, event)
        case e.DeskChanged():
            return _desk(scene, event, by_person)
    return None


def _for_the_person(cause: str) -> str:
    """The causes are worded for the manager."""
    return {"your own timer": "its own timer", "the person": "you"}.get(cause, cause)


def _agenda(event: e.AgendaChanged) -> list[str]:
    triggers, standing = event.triggers, event.standing
    lines = [f"Schedule `{schedule_words(line)}`" for line in triggers.schedules] + [
        f"Watches `{path}`" for path in triggers.watch
    ]
    lines += [f"Wakes when run {other} ends" for other in triggers.after_runs]
    lines = lines or ["No schedule, watched path or awaited run"]
    if standing:
        money = f" and {format_usd(standing.max_nano_usd)}" if standing.max_nano_usd else ""
        lines.append(
            f"{count(standing.max_rounds, 'round')}{money} each {standing.period}, "
            f"{count(standing.wakes_per_hour, 'wake')} an hour; facts hold for {duration(standing.fresh_seconds)}"
        )
    return lines


def _summary(scene: Scene, event: e.MemorySummarised) -> Row:
    def body() -> list[Block]:
        first = [Button("Show where it begins", lambda: scene.reveal(event.parts[0]), gap=4)] if event.parts else []
        return [*prose(scene, event.text, "muted"), *first]

    spans = (Span(f"Summarised the {event.level} from {clock.when(event.start, scene.config.zone)}", "muted"),)
    return Row(
        folded(scene, "clock", "muted", spans, body, (Span(count(len(event.parts), "part"), "muted"),)), None, 2, 2
    )


def _desk(scene: Scene, event: e.DeskChanged, by_person: bool) -> Row:
    item = event.item
    if item.drawer == "outbox" and not event.removed:
        note = "" if item.text.startswith(item.title) else item.title
        return cards.card("mail", "manager", "Message to you", prose(scene, item.text), note)
    ink: Ink = "accent" if by_person else "muted"
    did = (
        f"{'You removed' if by_person else 'Removed'} from" if event.removed else "You wrote in" if by_person else "In"
    )
    spans = (Span(f"{did} the {item.drawer}  ", ink), Span(brief(item.title)))
    aside = () if item.start is None else (Span(clock.when(item.start, scene.config.zone), "muted"),)
    text, icon = "\n".join(filter(None, (item.repeat, item.text))), _ICONS.get(item.drawer, "mail")
    blocks = folded(scene, icon, ink, spans, lambda: [words(text)], aside) if text else [Head(icon, ink, spans, aside)]
    return Row(blocks, None, 2, 2)
