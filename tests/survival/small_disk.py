"""Fills the real, small disk that a job lies on: once at each named boundary. Prints those boundaries."""

import asyncio
import json
import sqlite3
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from tests.support.runs import Desk
from tests.survival.ledger import Ledger
from workbench.core.commands import Resume
from workbench.engine import faults


async def main(desk):
    job, ballast, filled_at, acknowledged = Ledger(desk.workspace, 3, 2, 1), desk.root / "ballast", [], []

    def fill(name):
        if name not in filled_at and not ballast.exists():
            filled_at.append(name)
            with suppress(OSError), ballast.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(2**20))

    faults.watchers.append(fill)
    run = await desk.play(job)
    while not run.state().ended:
        summary = run.summary()
        assert (summary.status, summary.reason) == ("waiting", "workspace"), (filled_at[-1], summary)
        assert "Free some space" in summary.detail, (filled_at[-1], summary.detail)
        acknowledged += run.log.records(len(acknowledged))
        ballast.unlink()
        await desk.go_on(run, Resume())
    ballast.unlink(missing_ok=True)
    job.verify(run, acknowledged)
    for path in (desk.home.log(run.id), desk.home.control):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    print(json.dumps(filled_at))


if __name__ == "__main__":
    with ExitStack() as stack:
        asyncio.run(main(Desk(Path(sys.argv[1]), stack)))
