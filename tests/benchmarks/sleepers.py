"""What sleepers cost the service, and how soon an event launches a worker.

    python -m tests.benchmarks.sleepers [--sleepers 10000] [--seconds 90] [--events 40]

One real run falls asleep on a scripted model. The others are copies of its row in the index, which is all that the
service knows of a sleeper. Each has a timer and watches a folder of its own. The service is a real one, started cold.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.support.runs import Desk, Script, until
from workbench.client.processes import background, webhook
from workbench.core.agenda import Triggers
from workbench.store import triggers

SLEEP = [("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Nothing to do."})]


def populate(desk, count):
    model = asyncio.run(desk.play(Script(SLEEP))).summary()
    with desk.workbench.link.control.transaction() as connection:
        for number in range(count):
            folder = desk.root / "watched" / str(number)
            folder.mkdir(parents=True)
            (folder / "file").write_text("x")
            copy = model.model_copy(update={"id": f"copy{number}", "triggers": Triggers(watch=(str(folder),))})
            connection.execute(
                "INSERT INTO runs (id, created_at, going, alarm, events, last_seq, summary) "
                "VALUES (?, ?, 0, ?, 'now', ?, ?)",
                (copy.id, copy.created_at, time.time() + 86400 + number, copy.last_seq, copy.model_dump_json()),
            )
            triggers.follow(connection, copy, ended=False)


def cpu_seconds(process):
    """Of all threads, to the nanosecond."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")) / 1e9


def launch(desk, service, run, send):
    """Milliseconds, by the clock and of the service's CPU, from sending to the worker's process existing."""
    children = Path(f"/proc/{service.pid}/task/{service.pid}/children")
    desk.home.run(run).mkdir()
    began, used = time.perf_counter(), cpu_seconds(service)
    send()
    while not (pids := children.read_text().split()):
        time.sleep(0.001)
    took = (time.perf_counter() - began) * 1000, (cpu_seconds(service) - used) * 1000
    desk.workbench.link.control.forget(run)  # a copy has no log for its worker to open
    with suppress(psutil.NoSuchProcess):
        psutil.Process(int(pids[0])).kill()
    until(lambda: not children.read_text().split())
    time.sleep(0.3)  # until the service is idle again
    return took


def post(address, token):
    url = urlsplit(address)
    with closing(HTTPConnection(url.netloc)) as connection:
        connection.request("POST", url.path, b"Hello.", {"Authorization": f"Bearer {token}"})
        assert connection.getresponse().status == 202


def spread(samples):
    wall, cpu = zip(*samples, strict=True)
    figures = {"median_ms": statistics.median(wall), "worst_ms": max(wall), "median_cpu_ms": statistics.median(cpu)}
    return {name: round(value, 1) for name, value in figures.items()}


def measure(desk, sleepers, seconds, events):
    populate(desk, sleepers)
    desk.cold()
    address, token = webhook.turn_on(desk.workbench), webhook.token(desk.workbench)
    service = psutil.Process(background.status(desk.workbench).pid)
    while (status := background.status(desk.workbench)).watching < sleepers:
        time.sleep(1)
    assert not status.problems, status.problems
    time.sleep(3)
    began, used = time.monotonic(), cpu_seconds(service)
    time.sleep(seconds)
    idle = 100 * (cpu_seconds(service) - used) / (time.monotonic() - began)
    hooks = [launch(desk, service, f"copy{n}", lambda n=n: post(f"{address}copy{n}", token)) for n in range(events)]
    files = [
        launch(desk, service, f"copy{n}", (desk.root / "watched" / str(n) / "new").touch)
        for n in range(events, events + 5)
    ]
    peak = next(line for line in Path(f"/proc/{service.pid}/status").read_text().splitlines() if "VmHWM" in line)
    return {
        "sleepers": sleepers,
        "peak_resident_mb": round(int(peak.split()[1]) * 1024 / 1e6, 1),
        "start_cpu_seconds": round(used, 1),
        "idle_percent_of_a_core": round(idle, 2),
        "webhook_to_launch": spread(hooks),
        "file_change_to_launch": spread(files),
        "cores": os.cpu_count(),
        "load": round(os.getloadavg()[0], 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in (("sleepers", 10_000), ("seconds", 90), ("events", 40)):
        parser.add_argument(f"--{name}", type=int, default=default)
    os.environ |= {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring", "WORKBENCH_KEEP_AWAKE": "0"}
    with ExitStack() as stack:
        desk = Desk(Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve(), stack)
        stack.callback(desk.workbench.stop_service)
        print(json.dumps(measure(desk, **vars(parser.parse_args())), indent=2))


if __name__ == "__main__":
    main()
