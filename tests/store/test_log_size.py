import sqlite3
from contextlib import closing

import pytest

from tests.support.runs import Round, Script, shell
from tests.support.stored import stored_bytes
from workbench.store.database import StoreError


async def test_a_long_event_is_stored_compressed_and_comes_back_whole_or_is_reported_as_damaged(desk):
    run = await desk.play(Script(Round([shell("yes grüße-$((6*7)) | head -300")])))
    [found] = [r for r in run.log.records(kinds=["tool_finished"]) if "grüße-42\n" * 300 in f"{r.event.text}\n"]
    with closing(sqlite3.connect(run.log.path)) as log, log:
        [(body,)] = log.execute("SELECT body FROM events WHERE seq = ?", (found.seq,))
        assert len(body) < 500 and found.event.model_dump_json().encode() in stored_bytes(run.log.path)
        log.execute("UPDATE events SET body = ? WHERE seq = ?", (body[:-9] + bytes(9), found.seq))
    with pytest.raises(StoreError, match="tool_finished is damaged"):
        list(run.log.records())


async def test_a_run_that_was_watched_leaves_an_empty_write_ahead_file(desk):
    run = desk.workbench.create(desk.spec(Script()))
    assert run.log.last_seq() == 1
    await desk.go_on(run)
    assert run.state().ended and run.log.path.with_name("log.db-wal").stat().st_size == 0
