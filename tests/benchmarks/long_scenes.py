"""What `long_run` does in the window's process. It is apart so that the log's writer does not count as its memory."""

import asyncio
import random
from statistics import median

from tests.benchmarks.bench import percentile
from tests.benchmarks.screen import megabytes, until
from tests.benchmarks.settling import settled
from workbench.client.history.search import Query

RUN = "10ad0001"
COMMON, RARE = "the", "zeppelin"  # in nearly every text, and in three
TABS = ("facts", "meters", "context", "raw_event", "changes", "files")
QUERIES = {
    "common word": Query(COMMON),
    "rare word": Query(RARE),
    "no hit": Query("xylophone"),
    "prefix": Query("packa"),
    "filters": Query(COMMON, "auditor", "shell", "error"),
}


async def opening(window):
    window.resize(1440, 900)
    await until(lambda: window.hub.runs)  # the first listing starts tasks that never end
    await asyncio.sleep(2)
    assert not window.hub.session
    seconds = await settled(window, lambda: window.hub.open(RUN))
    assert window.panes.page.transcript.visible_text()
    return seconds


async def using(window):
    figures = {"open": await opening(window), "scrub": {"": await scrubbing(window, 100)}, "tabs": {}}
    for name in TABS:
        await settled(window, window.book[name].trigger)
        figures["tabs"][name.replace("_", " ")] = await scrubbing(window, 40)
        for usual in ("verdicts", "transcript"):
            await settled(window, window.book[usual].trigger)
    return figures | {"search": await searching(window), "megabytes": megabytes()}


async def scrubbing(window, jumps):
    session, times = window.hub.session, []
    for seq in random.Random(jumps).sample(range(1, session.present.state.seq), jumps):
        times.append(await settled(window, lambda seq=seq: window.panes.debugger.timeline.track.setValue(seq)))
        assert session.seq == seq
        await asyncio.sleep(0.02)
    return percentile(times, 0.95)


async def searching(window):
    await settled(window, window.book["find"].trigger)
    panel, times = window.panes.debugger.search, {name: [] for name in QUERIES}

    def ask(query):
        for choice, text in ((panel.role, query.role), (panel.tool, query.tool), (panel.outcome, query.outcome)):
            choice.setCurrentIndex(max(0, choice.findText(text)))
        panel.words.setText(query.text)
        panel.words.returnPressed.emit()

    for _ in range(5):
        for name, query in QUERIES.items():
            times[name].append(await settled(window, lambda query=query: ask(query)))
            assert bool(panel.hits) == (name != "no hit"), name
    return {name: median(each) for name, each in times.items()}
