"""The window among many runs.

At once: real workers, each in a folder of its own, on a scripted server on loopback that streams 50 pieces a second.
The window shows one of them, and opens another every two seconds, from when all are at work.

In the list: a verified run and a sleeper are real. The others are copies of their rows in the index, ten with
logs. The window lists them, scrolls, filters and opens them, while this process changes 20 rows a second and adds
one. Then it is left alone with the Agenda open, and its processor time is read. The floor is a window with two runs.
The first run that a window opens also builds the page for runs, once and at any size. That stall is given apart.
"""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.bench import Row, ms, scratch_desk
from tests.benchmarks.screen import Stalls, display, in_window, until
from tests.benchmarks.sleepers import SLEEP
from tests.support import runs
from tests.support.model_server import Raw, Say
from tests.support.runs import Round, Script, write
from tests.support.stored import share_log
from tests.support.wire_chat import stream
from workbench.core.money import Usage
from workbench.store.settings import change_setting

AT_ONCE, LISTED, MOST = 20, 5_000, 0.05


def slowly(seen, number):
    say = Say("The next part needs a file, so I will write it and then **check** it. " * 8)
    call = f"call_{number}", "write_file", f'{{"path": "part{number}.txt", "content": "x"}}'
    for event in stream(seen, say, [call], Usage(input_tokens=1000, output_tokens=150)):
        time.sleep(0.02)
        yield event


def at_once(screen, count):
    with scratch_desk() as desk:
        change_setting(desk.home, ("max_workers",), count)
        script, started = Script(Round()), []
        script.before = lambda seen: Raw(slowly(seen, seen.steps)) if seen.role == "executor" else None
        for number in range(count):
            (folder := desk.root / f"project {number}").mkdir()
            started.append(desk.start(script, workspace=folder, goal=f"Make the parts of machine {number}."))
        runs.until(lambda: all(len(server.requests) > 1 for server in desk.servers), 200)
        seen = in_window(screen, desk, watch, started[0].id)
        assert all(run.summary().status == "running" for run in started)
        return seen


async def watch(window):
    await until(lambda: window.hub.session and window.hub.runs)
    await asyncio.sleep(1)
    with Stalls() as stalls:
        for number in range(5):
            await open_row(window, number % len(window.hub.runs))
            await asyncio.sleep(2)
    return stalls.figures()


async def open_row(window, place):
    panel = window.panes.runs
    wanted = panel.model.runs[place].id
    panel.list.setCurrentIndex(panel.model.index(place))
    await until(lambda: window.hub.session and window.hub.session.run.id == wanted)


def populate(desk, count):
    played = [asyncio.run(desk.play(script)) for script in (Script(Round([write("a.txt")])), Script(SLEEP))]
    models, copies = [run.summary() for run in played], []
    with desk.workbench.link.control.transaction() as connection:
        for number in range(count - len(models)):
            model = models[number % 2]
            changes = {
                "id": f"copy{number}",
                "title": f"Make machine {number}.",
                "created_at": model.created_at - number,
            }
            copies.append(copy := model.model_copy(update=changes))
            share_log(desk.home, model.id, copy.id)
            connection.execute(
                "INSERT INTO runs (id, created_at, going, alarm, events, last_seq, summary) "
                "VALUES (?, ?, 0, ?, 'never', ?, ?)",
                (copy.id, copy.created_at, copy.alarm, copy.last_seq, copy.model_dump_json()),
            )
        # Or the window would try to learn from each, which a real run's worker has done.
        learned = [(f"{name}{number}",) for name in ("copy", "new") for number in range(LISTED)]
        connection.executemany("INSERT INTO memory_marks (run, seq) VALUES (?, 1000000000)", learned)
    for run in played:
        run.close()
    return models, copies


def churn(desk, copies, busy, over):
    for tick, copy in enumerate(copies[10:] * 100):
        if over.wait(0.05):
            return
        if busy.exists():
            fresh = {"id": f"new{tick}", "created_at": time.time()} if tick % 20 == 0 else {}
            changes = {"last_seq": copy.last_seq + 1 + tick, "detail": f"Change {tick}", **fresh}
            if fresh:
                share_log(desk.home, copy.id, fresh["id"], draft=True)
            desk.workbench.link.control.index(copy.model_copy(update=changes))


def listed(screen, count):
    with scratch_desk() as desk, ThreadPoolExecutor(1) as pool:
        (models, copies), busy, over = populate(desk, count), desk.root / "busy", threading.Event()
        churning = pool.submit(churn, desk, copies, busy, over)
        try:
            return in_window(screen, desk, browse, first=models[0].id, count=count, busy=str(busy))
        finally:
            over.set()
            churning.result()


async def browse(window, first, count, busy):
    from PySide6.QtTest import QTest

    panel, worst = window.panes.runs, {}
    with Stalls() as stalls:
        await until(lambda: len(panel.model.runs) == count)
        await asyncio.sleep(0.5)
    worst["listing"] = stalls.figures()["worst"]
    with Stalls() as building:
        window.hub.open(first)
        await until(lambda: window.hub.session)
        await asyncio.sleep(0.5)
    Path(busy).touch()
    with Stalls() as stalls:
        for step in range(150):
            panel.list.verticalScrollBar().setValue(panel.list.verticalScrollBar().maximum() * step // 149)
            await asyncio.sleep(0.016)
    worst["scrolling"] = stalls.figures()["worst"]
    with Stalls() as stalls:
        for key in "machine 12" + "\b" * 10:
            QTest.keyClick(panel.filter.text, key)
            await asyncio.sleep(0.1)
    worst["filtering"] = stalls.figures()["worst"]
    with Stalls() as stalls:
        for number in range(min(10, count - 2)):
            await open_row(window, [run.id for run in panel.model.runs[:200]].index(f"copy{number}"))
            await asyncio.sleep(0.3)
    worst["switching"] = stalls.figures()["worst"]
    Path(busy).unlink()
    window.book["agenda"].trigger()
    await asyncio.sleep(4)
    began = time.process_time()
    await asyncio.sleep(5)
    return {"worst": worst, "first": building.figures()["worst"], "idle": (time.process_time() - began) / 5}


def parts(seen):
    return ", ".join(f"{name} {ms(seconds)}" for name, seconds in seen["worst"].items())


def measure():
    with display() as screen:
        full, tenth = at_once(screen, AT_ONCE), at_once(screen, AT_ONCE // 10)
        words = [f"worst {ms(seen['worst'])}, p99 {ms(seen['p99'])}" for seen in (full, tenth)]
        yield Row(f"{AT_ONCE} runs at once", "no stall over 50 ms", words[0], full["worst"] <= MOST, words[1])
        full, tenth, floor = (listed(screen, count) for count in (LISTED, LISTED // 10, 2))
    holds = max(full["worst"].values()) <= MOST
    peer = f"apart: the first run opened, {ms(full['first'])}; among 2 runs, {ms(floor['first'])}"
    yield Row(f"{LISTED:,} runs in the list", "no stall over 50 ms", parts(full), holds, parts(tenth), peer)
    idle = [f"{seen['idle']:.1%}" for seen in (full, tenth, floor)]
    yield Row("The same, idle", "2% of a core", idle[0], full["idle"] <= 0.02, idle[1], f"floor: 2 runs {idle[2]}")
