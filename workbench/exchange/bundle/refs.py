"""The stored objects that an event names. They are found by their fields' names, so a new event needs no line here."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

Kind = Literal["tree", "blob"]
Model = TypeVar("Model", bound=BaseModel)


def named(model: BaseModel) -> Iterator[tuple[Kind, str]]:
    for name, value in vars(model).items():
        if isinstance(value, str):
            if value and (kind := _kind(name)):
                yield kind, value
        else:
            for inner in value if isinstance(value, tuple) else (value,):
                if isinstance(inner, BaseModel):
                    yield from named(inner)


def rewritten(model: Model, ref: Callable[[Kind, str], str], text: Callable[[str], str]) -> Model:
    """With each object's name passed through `ref`, and all other text through `text`."""

    def change(value: Any, kind: Kind | None = None) -> Any:
        if isinstance(value, str):
            return ref(kind, value) if kind and value else text(value)
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: change(item, _kind(name)) for name, item in vars(value).items()})
        if isinstance(value, dict):
            return {change(key): change(item) for key, item in value.items()}
        return type(value)(map(change, value)) if isinstance(value, list | tuple) else value

    changed: Model = change(model)
    return changed


def _kind(field: str) -> Kind | None:
    if field in ("tree", "before", "after"):
        return "tree"
    return "blob" if field == "ref" or field.endswith("_ref") else None
