"""Opening, scrubbing and searching a run of 1,000,000 events (see `long_log`), in the real window at 1440 x 900.

A time runs from the person's act until no panel has work left, all is painted, and the X server has answered.
Open: the first run that a fresh window opens, two seconds after its launch; the median of three. The floor is a run
of 100 events. Memory: the most that the window's process had resident, after all the scrubbing and searching.
Scrub: jumps to random events with the panels that a window starts with, then with each other tab in front in turn.
Verdict cards below the fold are made once the cursor rests, and are not waited for.
Search: from Enter, the median of five for each query. The floor is the slowest query without the window.
The logs are made on first use, which takes a few minutes, and are read from the system's cache.
"""

import time
from statistics import median

from tests.benchmarks.bench import Row, ms, scratch_desk
from tests.benchmarks.long_log import long_home
from tests.benchmarks.long_scenes import QUERIES, RUN, opening, using
from tests.benchmarks.screen import display, in_window
from workbench.client import Workbench
from workbench.client.history.search import search
from workbench.store.home import Home

EVENTS = 1_000_000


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
