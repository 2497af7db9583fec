"""Tool arguments: their JSON Schema for a model, and what was wrong with a model's attempt."""

from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from workbench.core.messages import Json
from workbench.core.text import one_line

_MOST_PROBLEMS = 6
# llama.cpp spells a length limit out in its grammar, and gives the whole grammar up if that grows too large.
_LEFT_OUT = ("title", "default", "$defs", "maxLength", "maxItems")


def parameters(arguments: type[BaseModel]) -> Json:
    """The plain dialect that every server's grammar takes: no references, titles or nullable unions."""
    schema = arguments.model_json_schema()
    plain = _plain(schema, schema.get("$defs", {}))
    plain.pop("description", None)
    return plain


def _plain(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        target = {k: v for k, v in definitions[schema["$ref"].rpartition("/")[2]].items() if k != "description"}
        return _plain(target | {k: v for k, v in schema.items() if k != "$ref"}, definitions)
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        return _plain(options[0] | {k: v for k, v in schema.items() if k != "anyOf"}, definitions)
    plain: dict[str, Any] = {k: v for k, v in schema.items() if k not in _LEFT_OUT}
    if "properties" in plain:
        plain["properties"] = {name: _plain(value, definitions) for name, value in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = _plain(plain["items"], definitions)
    return plain


def explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:_MOST_PROBLEMS]:
        place = ".".join(map(str, problem["loc"])) or "arguments"
        if problem["type"] == "missing":
            problems.append(f"`{place}` is missing")
        else:
            problems.append(f"`{place}`: {why(problem)} (got {one_line(repr(problem['input']), 60)})")
    return "; ".join(problems)


def why(problem: ErrorDetails) -> str:
    """Without the names of Python's classes."""
    return (
        "Input should be an object" if problem["type"] == "model_type" else problem["msg"].removeprefix("Value error, ")
    )
