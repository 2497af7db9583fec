"""A new kind of event must get a row, or be listed here as silent."""

from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from workbench.core import events as e
from workbench.core.messages import Text
from workbench.ui.transcript.rows.catalogue import is_shown

SILENT = {
    *("model_requested", "tool_started", "check_started"),  # shown until their result takes their place
    *("pause_requested", "rollback_requested", "summary_planned"),  # what they bring about has the row
    *("call_located", "alarm_rang", "sleep_began"),
}
# These have a row only when there is something to tell.
TELLING = {
    "model_replied": {"blocks": (Text(text="Hello."),)},
    "turn_imported": {"label": "Sub-agent: reviewer"},
    "turn_ended": {"outcome": "timeout"},
    "snapshot_taken": {"changed": 1},
    "output_dropped": {"through": 1},
    "plugins_loaded": {"problems": ("It is broken.",)},
    "call_guarded": {"effect": "allow", "why": "A plugin allows it."},
    "round_recorded": {"notes": ("Committed.",)},
}


def example(kind, **given):
    """Some value of that type."""
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin is Literal:
        return parts[0]
    if origin in (Union, UnionType, Annotated):
        return None if NoneType in parts else example(parts[0])
    if issubclass(origin, BaseModel):
        needed = {name: example(field.annotation) for name, field in kind.model_fields.items() if field.is_required()}
        return kind.model_construct(**needed | given)
    return "x" if origin is str else origin()


def test_every_kind_of_event_has_a_row_or_is_listed_as_silent(stage):
    examples = {name: example(kind, **TELLING.get(name, {})) for name, kind in e.event_types().items()}
    shown = {name: event for name, event in examples.items() if is_shown(e.Record(2, 0, 1, event))}
    assert examples.keys() - shown.keys() == SILENT
    del shown["run_created"]  # the stage has it
    for name, event in shown.items():
        seq = stage.add(event)
        text = stage.view.strip.text(seq)
        assert text.strip() and "cannot be read" not in text, name
