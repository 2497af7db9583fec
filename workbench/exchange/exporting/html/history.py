"""Rounds, screenshots and transcripts. Where the page has no room for all, it keeps the latest."""

import base64
from collections.abc import Iterator

from markupsafe import Markup

from workbench.core import events as e
from workbench.exchange.exporting.html.landmarks import Landmarks, Picture, Stretch
from workbench.exchange.exporting.html.page import Page
from workbench.exchange.exporting.source import IMAGE_SUFFIXES, Source

Listed = tuple[list[Markup], str]  # the parts, and what is left out
# In bytes.
ROUNDS_ROOM, ROUND_ROOM = 1_000_000, 100_000
TURNS_ROOM, TURN_ROOM = 2_500_000, 600_000
PICTURES_ROOM = 3_000_000

_OF_TURNS = (e.ModelReplied, e.ModelFailed, e.ToolFinished, e.TurnNoted, e.AgentLeft, e.ContextSummarised)
_STEERING = (e.GateOpened, e.GateAnswered, e.GuidanceGiven, e.CallEdited, e.ResultReplaced, e.BriefingEdited)
_TOLD_ELSEWHERE = (e.RunCreated, e.RunEnded, e.RoundStarted, e.FactVerified, e.WorkerStarted, e.ModelRequested)
_TURN_KINDS = [kind.kind for kind in (*_OF_TURNS, *_STEERING, e.MessageImported)]
_ROUND_KINDS = [name for name, kind in e.event_types().items() if kind not in (*_OF_TURNS, *_TOLD_ELSEWHERE)]


def rounds(source: Source, page: Page, marks: Landmarks) -> Listed:
    def made(stretch: Stretch) -> Markup:
        rows, cut = _rows(source, page, stretch, _ROUND_KINDS, ROUND_ROOM)
        share = source.state.spend_by_round.get(stretch.round)
        return page.part("round", stretch, rows, cut, share) if rows or stretch.round else Markup()

    shown = page.fit(map(made, reversed(marks.rounds)), ROUNDS_ROOM)
    total = sum(stretch.round > 0 for stretch in marks.rounds)
    left_out = page.leave_out(min(len(shown), total), total, "round")
    return [part for part in reversed(shown) if part], left_out


def turns(source: Source, page: Page, marks: Landmarks) -> Listed:
    def made(stretch: Stretch) -> Markup:
        start = next(source.records(stretch.first - 1, stretch.first))
        return page.part("turn", stretch, start.event, *_rows(source, page, stretch, _TURN_KINDS, TURN_ROOM))

    shown = page.fit(map(made, reversed(marks.turns)), TURNS_ROOM)
    return shown[::-1], page.leave_out(len(shown), len(marks.turns), "transcript")


def screenshots(source: Source, page: Page, marks: Landmarks) -> Listed:
    def made(picture: Picture) -> Iterator[Markup]:
        kind = picture.image.media_type
        data = source.stored(picture.image.ref) if kind in IMAGE_SUFFIXES else None
        if data and len(data) < PICTURES_ROOM // 2:
            yield page.part("picture", picture, Markup(f"data:{kind};base64,{base64.b64encode(data).decode()}"))

    # What the auditor saw is evidence, so it gets the room first.
    ranked = sorted(marks.pictures.values(), key=lambda picture: (picture.role != "auditor", -picture.seq))
    shown = page.fit((part for picture in ranked for part in made(picture)), PICTURES_ROOM)
    return shown, page.leave_out(len(shown), len(ranked), "image", "")


def _rows(source: Source, page: Page, stretch: Stretch, kinds: list[str], room: int) -> tuple[list[Markup], bool]:
    """Also whether earlier ones are left out."""
    whole = False

    def made() -> Iterator[Markup]:
        nonlocal whole
        for record in source.backwards(stretch.first, stretch.last, kinds):
            line = source.describe(record)
            if isinstance(record.event, _OF_TURNS) or (line and line.tone != "quiet") or _is_check(record):
                yield page.part("row", record, line)
        whole = True

    rows = page.fit(made(), room)[::-1]
    note = "The earlier events of a long round or turn are left out."
    if not whole and note not in page.left_out:
        page.left_out.append(note)
    return rows, not whole


def _is_check(record: e.Record) -> bool:
    """One that a verdict does not show."""
    return isinstance(record.event, e.CheckFinished) and record.event.purpose != "criterion"
