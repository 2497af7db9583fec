"""The window follows a run whose transcript grows far faster than any model writes.

One step of a real scripted run (a request, a reply in Markdown, a command and its result: four events and two rows) is
appended again and again, each time with other words. This process does so through a worker's own journal and socket,
in 50 commits a second. The real window follows in another, with all its panels. It keeps up if the last row is in view
within a quarter of a second of the last commit. The floor is the same window while nothing is appended.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.bench import Row, ms, scratch_desk
from tests.benchmarks.screen import Stalls, display, in_window, until
from tests.support.model_server import Say
from tests.support.runs import Round, Script, shell

RATE, SECONDS, COMMITS = 5_000, 6, 50


async def begun(desk):
    """A run whose log ends in the middle of the executor's turn, and the events of its last step."""
    from workbench.client.starting.founding import new_run, write_log

    step = Say("Step NUMBER looks at `partNUMBER.py`, since **its test** fails.", calls=[shell("echo part NUMBER")])
    model = await desk.play(Script(Round([step])))
    records = list(model.log.records())
    end = next(
        record.seq for record in records if record.event.kind == "tool_finished" and record.event.tool == "shell"
    )
    start = max(record.seq for record in records[:end] if record.event.kind == "model_requested")
    with new_run(desk.workbench.link) as run_id:
        write_log(desk.workbench.link, run_id, records[:end])
    return run_id, [record.event for record in records[start - 1 : end]]


def commits(state, step, rate):
    """Made beforehand, so that making them takes no processor from the window."""
    from workbench.core.events import Record
    from workbench.core.fold import fold_all

    patterns, each = [(type(event), event.model_dump_json()) for event in step], rate // COMMITS // 2
    for commit in range(SECONDS * COMMITS):
        numbers = map(str, range(commit * each, (commit + 1) * each))
        events = [kind.model_validate_json(text.replace("NUMBER", n)) for n in numbers for kind, text in patterns]
        records = [Record(state.seq + 1 + at, time.time(), state.round, event) for at, event in enumerate(events)]
        state = fold_all(records, state)
        yield records, state


async def append(desk, screen, rate):
    from workbench.service.adapters import RunJournal
    from workbench.service.switchboard import Switchboard
    from workbench.store.locks import own

    run_id, step = await begun(desk)
    board, ready = Switchboard({}), desk.root / "ready"
    journal = RunJournal(desk.home, run_id, board)
    batches = list(commits(journal.reader.state(), step, rate))
    order = {"ready": str(ready), "last": batches[-1][1].seq, "words": f"echo part {rate * SECONDS // 2 - 1}"}
    with own(desk.home.worker_lock(run_id)), ThreadPoolExecutor(1) as pool:
        async with board.listening(desk.home.worker_socket(run_id)):
            window = asyncio.wrap_future(pool.submit(in_window, screen, desk, follow, run_id, **order))
            await until(lambda: ready.exists() or window.done())
            began = time.monotonic()
            for number, batch in enumerate(batches, 1):
                await asyncio.sleep(began + number / COMMITS - time.monotonic())
                journal.append(*batch)
            ended = time.monotonic()
            seen = await window
    journal.close()
    return {**seen, "rate": rate * SECONDS / (ended - began), "behind": max(0, seen["shown"] - ended)}


async def follow(window, ready, last, words):
    await until(lambda: window.hub.session)
    view = window.panes.page.transcript
    await asyncio.sleep(1.5)
    with Stalls() as idle:
        await asyncio.sleep(1)
    Path(ready).touch()
    with Stalls() as stalls:
        await until(lambda: window.hub.session.seq == last and not view.busy and words in view.visible_text())
    return {**stalls.figures(), "shown": time.monotonic(), "idle": idle.figures()["p99"]}


def streamed(screen, rate):
    with scratch_desk() as desk:
        return asyncio.run(append(desk, screen, rate))


def words(seen):
    return f"p99 {ms(seen['p99'])}, worst {ms(seen['worst'])}; {ms(seen['behind'])} behind at {seen['rate']:,.0f}/s"


def measure():
    with display() as screen:
        full, tenth = streamed(screen, RATE), streamed(screen, RATE // 10)
    yield Row(
        f"Stream {RATE:,} rows a second",
        "p99 stall 16 ms, worst 50 ms",
        words(full),
        full["p99"] <= 0.016 and full["worst"] <= 0.05 and full["behind"] <= 0.25 and full["rate"] >= 0.98 * RATE,
        words(tenth),
        f"floor: idle window, p99 {ms(full['idle'])}",
    )
