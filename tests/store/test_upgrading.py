"""The product has one format so far, so these tests bring their own steps."""

import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.stored import sql
from workbench.store import database, upgrading
from workbench.store.control import Control
from workbench.store.database import StoreError
from workbench.store.locks import own
from workbench.store.log.reader import LogReader

STEPS = [
    lambda connection: connection.execute("CREATE TABLE steps AS SELECT 'first' AS name"),
    lambda connection: connection.execute("INSERT INTO steps VALUES ('second')"),
]
KILLED = """
import os, pathlib, sys
from workbench.store import control, database, home
def step(connection):
    connection.execute("PRAGMA cache_size = 1")  # so that the file itself is changed
    connection.execute("UPDATE runs SET summary = zeroblob(100000)")
    os._exit(9)
database.CONTROL_STEPS.append(step)
control.Control(home.Home(pathlib.Path(sys.argv[1]))).runs()
"""


@pytest.fixture
def later():
    """Makes this process a later version, with these steps for both databases."""
    lists = database.LOG_STEPS, database.CONTROL_STEPS
    before = [list(steps) for steps in lists]

    def become(more):
        for steps, own_steps in zip(lists, before, strict=True):
            steps[:] = [*own_steps, *more]

    yield become
    become([])


def dump(path):
    tables = [name for (name,) in sql(path, "SELECT name FROM sqlite_master WHERE rootpage AND type = 'table'")]
    return sql(path, "PRAGMA user_version"), {name: sql(path, f"SELECT * FROM {name}") for name in tables}


def test_many_at_once_upgrade_once_in_order_after_a_private_backup_and_say_where_it_is(desk, ids, later, caplog):
    log = desk.home.log(ids["paused"])
    with closing(sqlite3.connect(log, isolation_level=None)) as killed:
        killed.execute("UPDATE events SET command = 'only in the write-ahead log' WHERE seq = 1")
        before = {path: dump(path) for path in (log, desk.home.control)}
        later(STEPS)

        def use(_):
            with closing(LogReader(log)) as reader:
                return len(Control(desk.home).runs()), reader.state().status

        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(use, range(4))) == {(len(ids), "waiting")}

    for path, (version, tables) in before.items():
        backup = path.with_name(f"{path.name}.format-1.backup")
        assert (dump(backup), stat.S_IMODE(backup.stat().st_mode)) == ((version, tables), 0o600)
        assert dump(path) == ([(3,)], tables | {"steps": [("first",), ("second",)]})
        assert caplog.text.count(f"Its backup is {backup}.") == 1


def test_a_step_that_fails_a_full_disk_or_a_crash_leaves_the_old_format_whole(desk, ids, later):
    def fill(connection):
        connection.execute("PRAGMA max_page_count = 1")
        connection.execute("CREATE TABLE big AS SELECT zeroblob(1000000)")

    before = dump(desk.home.control)
    for step, cause in ((lambda _: {}["gone"], "The cause: 'gone'"), (fill, "The disk is full")):
        later([STEPS[0], step])
        with pytest.raises(StoreError, match=f"so it stays as it was. {cause}"):
            Control(desk.home).runs()
        assert dump(desk.home.control) == before
    assert subprocess.run([sys.executable, "-c", KILLED, desk.home.root]).returncode == 9
    assert desk.home.control.with_name("control.db-journal").exists()
    later(STEPS)
    assert len(Control(desk.home).runs()) == len(ids)
    assert dump(desk.home.control.with_name("control.db.format-1.backup")) == before


def test_nothing_is_upgraded_without_a_backup(desk, ids, later):
    before = desk.home.control.read_bytes()
    desk.home.control.with_name("control.db.format-1.backup").mkdir()
    later(STEPS)
    with pytest.raises(StoreError, match="stays as it was"):
        Control(desk.home).runs()
    assert desk.home.control.read_bytes() == before and not list(desk.home.root.glob("*.part"))


def test_a_log_is_upgraded_by_its_own_worker_but_not_under_another_process(desk, ids, later, monkeypatch):
    log, lock = desk.home.log(ids["gate"]), desk.home.worker_lock(ids["gate"])
    later(STEPS)
    with own(lock):
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="workbench service stop"):
            patch.setattr(upgrading, "_PATIENCE", 0)
            patch.setattr(upgrading, "owner", lambda _: 1)
            LogReader(log)
        assert sql(log, "PRAGMA user_version") == [(1,)]
        LogReader(log).close()
    assert sql(log, "PRAGMA user_version") == [(3,)]
