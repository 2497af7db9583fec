"""From a model's socket to the screen.

A scripted server on loopback streams one long reply in Markdown, through the real SDK and a real worker, to the real
window. At a few places it slows to 50 tokens a second, and notes the time just before it writes each. A token has
arrived when a paint of the transcript that shows it has been handed to the display. Both read the same monotonic clock.

The floor is the same stream, read from the socket by the window's own process and set into a bare label.
"""

import asyncio
import json
import re
import statistics
import time
from urllib.parse import urlsplit

from tests.benchmarks.bench import Row, ms, percentile, scratch_desk
from tests.benchmarks.screen import display, in_window, until
from tests.support.model_server import Raw
from tests.support.wire_chat import chunk

TIMED, APART = 100, 0.02  # tokens at each place, and the seconds between them
_PROSE = "Step {0} reads `part{0}.py` and finds that **the parser** drops a field. " + "It matters for this. " * 8
_LIST = "\n\n- Mend case {0} first\n- Then run the checks again\n\n"
_CODE = "    total_{0} = add(values[{0}], 'name')  # a line\n"
# Characters before each place. The transcript lays out 16,000 of a reply, and after that shows its last lines.
PLACES = {"early": 1_400, "code": 8_000, "late": 14_000, "very late": 140_000}


def pieces(places):
    """Each token, with its place if it is timed."""
    written, numbers = 0, iter(range(10**9))
    for place, start in places.items():
        filler = ""
        while written + len(filler) < start - 4_000 * (place == "code"):
            filler += (_PROSE + _LIST).format(next(numbers))
        if place == "code":
            filler += "```python\n" + "".join(map(_CODE.format, range(80)))
        yield from ((filler[at : at + 20], None) for at in range(0, len(filler), 20))
        for number in range(TIMED):
            yield f"tok{next(numbers)}x" + ("\n" if number % 10 == 9 else " "), place
        yield "```\n\n" if place == "code" else "\n\n", None
        written += len(filler) + 8 * TIMED


def reply(places, ready, sent):
    while not ready.exists():
        time.sleep(0.05)
    before = None
    for text, place in pieces(places):
        if place:
            time.sleep(APART if before else 1.5)  # what came in a rush is no part of this
            sent[int(text[3:].strip()[:-1])] = place, time.monotonic()
        elif before:
            time.sleep(0.5)
        before = place
        yield chunk({"content": text})
    ready.unlink()
    yield from (chunk({}, "stop"), "data: [DONE]")


async def paints(widget, shown, ready):
    """When each paint ended, and the last token in it."""
    from pathlib import Path

    from PySide6.QtCore import QEvent, QObject, QTimer

    seen = []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint and (found := re.findall(r"tok(\d+)x", shown()[-40:])):
                QTimer.singleShot(0, lambda: seen.append((time.monotonic(), int(found[-1]))))
            return False

    widget.installEventFilter(watcher := Watcher())
    Path(ready).touch()
    while Path(ready).exists():
        await asyncio.sleep(0.2)
    widget.removeEventFilter(watcher)
    return seen


async def in_the_transcript(window, ready):
    await until(lambda: window.hub.session and window.hub.session.state.in_flight)
    view = window.panes.page.transcript

    def last_line():
        *_, (_, y, sheet) = view.strip.visible()
        return sheet.texts[-1].whole if y + sheet.height <= view.strip.height else ""

    await asyncio.sleep(1)
    return await paints(view.viewport(), last_line, ready)


async def in_a_label(window, ready, url):
    from PySide6.QtWidgets import QLabel

    label, address = QLabel(), urlsplit(url)
    label.resize(700, 500)
    label.show()
    body = json.dumps({"model": "test-model", "stream": True, "messages": [{"role": "user", "content": "Go."}]})
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    writer.write(f"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    async def read():
        async for line in reader:
            if found := re.search(rb"tok\d+x", line):
                label.setText(found[0].decode())

    return (await asyncio.gather(paints(label, label.text, ready), read()))[0]


def delays(screen, places, bare=False):
    with scratch_desk() as desk:
        ready, sent = desk.root / "ready", {}

        def answer(seen):
            return Raw(reply(places, ready, sent))

        if bare:
            seen = in_window(screen, desk, in_a_label, ready=str(ready), url=desk.serve(answer).base_url("openai"))
        else:
            run = desk.start(lambda seen: Raw([]) if sent else answer(seen))
            seen = in_window(screen, desk, in_the_transcript, run.id, ready=str(ready))
    found = {place: [] for place in places}
    for number, (place, at) in sent.items():
        found[place].append(next(painted for painted, last in seen if last >= number) - at)
    return found


def measure():
    with display() as screen:
        ours, floor = delays(screen, PLACES), delays(screen, {"early": 0}, bare=True)
    median = {place: statistics.median(times) for place, times in ours.items()}
    peer = f"floor: socket to a bare label {ms(statistics.median(floor['early']))}"
    for place, name, tenth in (
        ("late", "Token from the socket to the screen, 14,000 characters into a reply", "early"),
        ("very late", "The same, 140,000 characters in", "late"),
        ("code", "The same, 80 lines into a block of code", None),
    ):
        measured = f"{ms(median[place])}; p95 {ms(percentile(ours[place], 0.95))}"
        yield Row(name, "median 30 ms", measured, median[place] <= 0.03, ms(median[tenth]) if tenth else "", peer)
