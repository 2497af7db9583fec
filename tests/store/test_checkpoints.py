import sqlite3
from contextlib import closing

import pytest

from tests.support.long_plans import long_plan, outdate, write
from workbench.core.errors import WorkbenchError
from workbench.core.fold import fold_all
from workbench.store.log import refolding
from workbench.store.log.reader import LogReader

RECORDS = long_plan(1300)


@pytest.fixture
def log(tmp_path):
    return write(tmp_path / "log.db", RECORDS)


def opened(path, at=2**62, progress=None):
    heard = []
    with closing(LogReader(path)) as reader:
        reader.refolding = progress or (lambda done, total: heard.append(done))
        return reader.state(at), heard


def test_checkpoints_share_the_nodes_that_did_not_change(log):
    with closing(LogReader(log)) as reader:
        early, late = reader.state(640), reader.state(1280)
        assert (early, late) == (fold_all(RECORDS[:640]), fold_all(RECORDS[:1280]))
        assert list(late.plan.nodes) == [f"n{number}" for number in range(1, 129)]
        assert early.plan.nodes["n1"] is late.plan.nodes["n1"]
        assert reader.query("SELECT count(*) FROM parts")[0][0] <= 20 + 4  # one a checkpoint, and each full one


def test_a_log_of_another_layout_is_folded_once_and_left_untouched(log):
    outdate(log)
    before = log.read_bytes()
    assert opened(log) == (fold_all(RECORDS), [1300])
    assert opened(log) == (fold_all(RECORDS), [])
    assert opened(log, 1200) == (fold_all(RECORDS[:1200]), [])
    (kept,) = log.parent.glob("checkpoints-*")
    assert (log.read_bytes(), kept.stat().st_mode & 0o777) == (before, 0o600)


def test_a_cancelled_fold_keeps_what_it_had_done(log, monkeypatch):
    def cancel(done, total):
        raise WorkbenchError("Cancelled.")

    outdate(log)
    monkeypatch.setattr(refolding, "_IN_A_COMMIT", 1)
    with pytest.raises(WorkbenchError, match="Cancelled"):
        opened(log, progress=cancel)
    state, heard = opened(log)
    assert (state, heard[0]) == (fold_all(RECORDS), 256)


def test_damaged_checkpoints_only_cost_time(log):
    with closing(sqlite3.connect(log)) as connection, connection:
        connection.execute("UPDATE parts SET body = x'00'")
    outdated = log.with_name("checkpoints-0-0.db")
    outdated.touch()
    assert opened(log) == (fold_all(RECORDS), [1300]) and not outdated.exists()
    (kept,) = log.parent.glob("checkpoints-*")
    kept.write_text("not a database" * 100)
    assert [opened(log) for _ in range(2)] == [(fold_all(RECORDS), [1300]), (fold_all(RECORDS), [])]
