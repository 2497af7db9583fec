"""The shape of all that is stored, one fact a line. Stored data stays readable while no recorded line is lost."""

import sqlite3
from contextlib import closing
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from workbench.core.commands import Command
from workbench.core.events import event_types
from workbench.evaluate.experiments.model import FORMAT, Experiment
from workbench.exchange.bundle.layout import VERSION, Manifest
from workbench.memory.items import Item
from workbench.store import control, tables
from workbench.store.database import CONTROL_STEPS, LOG_STEPS, latest
from workbench.store.log.checkpoints import PARTS
from workbench.store.log.projections import WORDS


def lines():
    found = {}
    for kind, event in sorted(event_types().items()):
        if event.__module__.startswith("workbench."):
            found[f"{kind}@{event.version}"] = event
    found |= {
        f"{each.model_fields['verb'].default}-command@{latest(CONTROL_STEPS)}": each for each in _options(Command)
    }
    found |= {
        f"memory@{latest(CONTROL_STEPS)}": Item,
        f"experiment@{FORMAT}": Experiment,
        f"bundle@{VERSION}": Manifest,
    }
    described = [line for name, model in found.items() for line in _model(name, model)]
    log, index = [*tables.definitions(tables.LOG_TABLES), WORDS, PARTS], control._definitions()
    return [*_tables(f"log@{latest(LOG_STEPS)}", log), *_tables(f"control@{latest(CONTROL_STEPS)}", index), *described]


def breaks(recorded, now):
    """What today's code could not read of data in the recorded shapes, where no version was raised for it."""
    versions = dict(_owner(line).split("@") for line in now)
    kept = [line for line in recorded if versions.get(_owner(line).split("@")[0]) in (None, _owner(line).split("@")[1])]
    owners, old, new = set(map(_owner, kept)), set(kept), set(now)
    places = {line.split()[0] for line in kept}
    lost = [f"lost: {line}" for line in kept if line not in new and " needs " not in line]
    added = [line for line in now if line not in old and _owner(line) in owners]
    # A new field may be added with a default. A table gains nothing without a step, since old files would lack it.
    return lost + [
        f"new: {line}" for line in added if " sql " in line or (" needs " in line and line.split()[0] in places)
    ]


def _owner(line):
    return line.split()[0].split(".")[0]


def _tables(name, statements):
    with closing(sqlite3.connect(":memory:")) as database:
        for statement in statements:
            database.execute(statement)
        query = "SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE%' AND sql NOT LIKE '%''%''(%' ORDER BY name"
        for table, sql in database.execute(query).fetchall():
            if sql.startswith("CREATE TABLE"):
                columns = database.execute('SELECT name, type, "notnull", pk FROM pragma_table_info(?)', (table,))
                yield from (f"{name}.{table} sql {' '.join(map(str, column))}" for column in columns)
            else:
                yield f"{name}.{table} sql {' '.join(sql.split())}"


def _options(kind):
    if get_origin(kind) is Annotated:
        return _options(get_args(kind)[0])
    return (
        [each for part in get_args(kind) for each in _options(part)]
        if get_origin(kind) in (Union, UnionType)
        else [kind]
    )


def _model(place, model, within=()):
    model.model_rebuild()
    yield f"{place} is object"
    for name, field in model.model_fields.items():
        if field.is_required():
            yield f"{place} needs {name}"
        yield from _value(f"{place}.{name}", field.annotation, (*within, model))


def _value(place, kind, within):
    options = _options(kind)
    models = [each for each in options if isinstance(each, type) and issubclass(each, BaseModel)]
    for each in options:
        if get_origin(each) is Literal:
            yield from (f"{place} is {value!r}" for value in get_args(each))
        elif each in models and each not in within:
            tag = next(iter(each.model_fields.values())).default  # which tells the members of a union apart
            yield from _model(f"{place}({tag})" if len(models) > 1 else place, each, within)
        elif get_origin(each):
            for number, part in enumerate(part for part in get_args(each) if part is not ...):
                yield from _value(f"{place}[{number}]", part, within)
        else:
            yield f"{place} is {getattr(each, '__name__', each)}"
