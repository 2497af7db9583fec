"""Opening, scrubbing and searching a run of 1,000,000 events (see `long_log`), in the real window at 1440 x 900.

A time runs from the person's act until no panel has work left, all is painted, and the X server has answered.
Open: the first run that a fresh window opens, two seconds after its launch; the median of three. The floor is a run
of 100 events. Memory: the most that the window's process had resident, after all the scrubbing and searching.
Scrub: jumps to random events with the panels that a window starts with, then with each other tab in front in turn.
Verdict cards below the fold are made once the cursor rests, and are not waited for.
Search: from Enter, the median of five for each query. The floor is the slowest query without the window.
The logs are made on first use, which takes a few minutes, and are read from the system's cache.
"""

import asyncio
import random
import time
from statistics import median

from tests.benchmarks.bench import Row, ms, percentile, scratch_desk
from tests.benchmarks.long_log import COMMON, RARE, RUN, long_home
from tests.benchmarks.screen import display, in_window, megabytes
from tests.benchmarks.settling import settled
from workbench.client import Workbench
from workbench.client.search import Query, search
from workbench.store.home import Home

EVENTS = 1_000_000
TABS = ("facts", "meters", "context", "raw_event", "changes", "files")
QUERIES = {
    "common word": Query(COMMON),
    "rare word": Query(RARE),
    "no hit": Query("xylophone"),
    "prefix": Query("packa"),
    "filters": Query(COMMON, "auditor", "shell", "error"),
}


def measure():
    with display() as screen:
        full, tenth = (_figures(screen, events) for events in (EVENTS, EVENTS // 10))
        floor = median(_in(screen, 100, opening) for _ in range(3))
    name = f"Open a run of {EVENTS:,} events"
    yield Row(name, "200 ms", ms(full["open"]), full["open"] <= 0.2, ms(tenth["open"]), f"100 events: {ms(floor)}")
    sizes = [f"{each['megabytes']:.0f} MB" for each in (full, tenth)]
    yield Row("The window's memory with it", "250 MB", sizes[0], full["megabytes"] < 250, sizes[1])
    yield _slowest("Scrub to any event of it, all panels", "p95 50 ms", "scrub", full, tenth)
    yield _slowest("The same with another tab in front", "p95 50 ms", "tabs", full, tenth)
    bare = max(_bare(query) for query in QUERIES.values())
    yield _slowest("Search it", "50 ms to the first page", "search", full, tenth, f"without the window: {ms(bare)}")


def _slowest(name, target, key, full, tenth, peer=""):
    def words(times):
        return ", ".join(f"{label} {ms(seconds)}".strip() for label, seconds in times.items())

    return Row(name, target, words(full[key]), max(full[key].values()) <= 0.05, ms(max(tenth[key].values())), peer)


def _figures(screen, events):
    figures = _in(screen, events, using)
    return figures | {"open": median([figures["open"], *(_in(screen, events, opening) for _ in range(2))])}


def _in(screen, events, scene):
    home = Home(long_home(events))
    (home.root / "window.json").unlink(missing_ok=True)  # or the window would open the run by itself
    with scratch_desk() as desk:
        desk.workbench = Workbench(home, desk.environ)
        try:
            return in_window(screen, desk, scene)
        finally:
            desk.workbench.stop_service()


def _bare(query):
    home, times = Home(long_home(EVENTS)), []
    for _ in range(5):
        start = time.perf_counter()
        search(home, [RUN], query)
        times.append(time.perf_counter() - start)
    return median(times)


async def opening(window):
    window.resize(1440, 900)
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
