"""The tables of both databases.

SQLModel takes half a second to import, so only the code that creates a database or
appends to a log loads this module. Everything else reads through `sqlite3`.
"""

from sqlalchemy import Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable
from sqlmodel import Field, SQLModel


class EventRow(SQLModel, table=True):
    __tablename__ = "events"

    seq: int = Field(primary_key=True)
    at: float
    round: int
    kind: str = Field(index=True)
    version: int
    author: str
    command: str | None = None
    more: bool
    body: str  # JSON, or a blob: see bodies.py


class CheckpointRow(SQLModel, table=True):
    """The fold up to an event. Disposable: it only saves time."""

    __tablename__ = "checkpoints"

    seq: int = Field(primary_key=True)
    layout: str
    state: bytes


class PulseRow(SQLModel, table=True):
    """For the timeline: a change in who is at work, or in what has been spent."""

    __tablename__ = "pulses"

    seq: int = Field(primary_key=True)
    lane: str
    tokens: int
    nano_usd: int


class MarkRow(SQLModel, table=True):
    """For the timeline: an event that stands out."""

    __tablename__ = "marks"
    __table_args__ = ({"sqlite_with_rowid": False},)

    mark: str = Field(primary_key=True)
    seq: int = Field(primary_key=True)


class TouchRow(SQLModel, table=True):
    """For blame: an event that changed a path."""

    __tablename__ = "touches"
    __table_args__ = ({"sqlite_with_rowid": False},)

    path: str = Field(primary_key=True)
    seq: int = Field(primary_key=True)


class RunRow(SQLModel, table=True):
    """An index over the logs, so that listing runs opens none of them."""

    __tablename__ = "runs"

    id: str = Field(primary_key=True)
    created_at: float = Field(index=True)
    going: bool = Field(index=True)
    alarm: float | None = Field(default=None, index=True)
    events: str = "now"  # when a wake event gets it a worker: now, later or never
    last_seq: int
    summary: str  # JSON
    fault: str | None = None  # why the service stopped restarting its worker


class CommandRow(SQLModel, table=True):
    __tablename__ = "commands"

    number: int | None = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    run: str
    body: str  # JSON
    settled: bool = Field(default=False, index=True)
    rejection: str | None = None
    not_before: float | None = None  # of a wake event: no worker is started for it sooner
    settled_at: float | None = Field(default=None, index=True)


class TriggerRow(SQLModel, table=True):
    """One thing that wakes a run. `seen` changes in the transaction that queues the event, so each fires once."""

    __tablename__ = "triggers"
    __table_args__ = ({"sqlite_autoincrement": True},)  # the service asks for the numbers after its last

    number: int | None = Field(default=None, primary_key=True)
    run: str = Field(index=True)
    kind: str = Field(index=True)  # files, run or plugin
    target: str
    since: float
    seen: bytes | None = None  # the files' stamps, that the run has ended, or the plugin's cursor


class ClaimRow(SQLModel, table=True):
    """A run's place in the queue for a folder. It counts only while its worker lives or is being restarted."""

    __tablename__ = "claims"

    number: int | None = Field(default=None, primary_key=True)
    run: str = Field(unique=True)
    folder: str


class SpendRow(SQLModel, table=True):
    """One model call: its reservation, and once settled its cost. It outlasts its run, since the money is spent."""

    __tablename__ = "spend"

    number: int | None = Field(default=None, primary_key=True)
    run: str
    day: str = Field(index=True)  # in local time
    pool: str | None = Field(default=None, index=True)
    nano_usd: int
    settled: bool = Field(index=True)


class TransferRow(SQLModel, table=True):
    """A change that a client made to a folder, written before it is made, so that it can always be undone."""

    __tablename__ = "transfers"

    number: int | None = Field(default=None, primary_key=True)
    run: str = Field(index=True)
    kind: str
    folder: str
    before: str
    after: str
    at: float
    undone: bool


class MemoryRow(SQLModel, table=True):
    """A fact, lesson or skill for later runs. It outlasts the run that it came from."""

    __tablename__ = "memories"

    id: int = Field(primary_key=True)
    scope: str = Field(index=True)
    kind: str
    status: str = Field(index=True)
    subject: str = Field(index=True)  # a newer item on the same one replaces it
    wording: str = Field(index=True)  # a digest that duplicates share
    first_wording: str = Field(index=True)
    version: int
    body: str  # JSON


class MemoryUseRow(SQLModel, table=True):
    """An index over the logs' `memory_retrieved` events."""

    __tablename__ = "memory_uses"

    item: int = Field(primary_key=True)
    run: str = Field(primary_key=True)
    seq: int = Field(primary_key=True)
    role: str
    round: int
    at: float


class MemoryMarkRow(SQLModel, table=True):
    """A run's events up to here have made their proposals."""

    __tablename__ = "memory_marks"

    run: str = Field(primary_key=True)
    seq: int


class MemoryAutomaticRow(SQLModel, table=True):
    """A scope whose proposals need no approval."""

    __tablename__ = "memory_automatic"

    scope: str = Field(primary_key=True)


MEMORY_TABLES = ("memories", "memory_uses", "memory_marks", "memory_automatic")
MEMORY_TEXT = "CREATE VIRTUAL TABLE memory_text USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2')"
LOG_TABLES = ("events", "checkpoints", "pulses", "marks", "touches")
CONTROL_TABLES = ("runs", "commands", "triggers", "claims", "spend", "transfers")


def table(name: str) -> Table:
    return SQLModel.metadata.tables[name]


def definitions(names: tuple[str, ...]) -> list[str]:
    """The SQL that creates these tables."""
    tables = [table(name) for name in names]
    dialect = sqlite.dialect()
    creations = [str(CreateTable(each).compile(dialect=dialect)) for each in tables]
    return creations + [str(CreateIndex(index).compile(dialect=dialect)) for each in tables for index in each.indexes]
