"""Breakpoints as people type them."""

import re
from typing import get_args

from workbench.core.breakpoints import Breakpoint, Kind
from workbench.core.config import RunConfig
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count, parse_usd
from workbench.core.messages import ROLES
from workbench.core.money import to_nano
from workbench.core.policy.protect import check_glob
from workbench.core.text import one_line, printable

FORMS: dict[Kind, str] = {
    "role": "role:auditor",
    "round": "round:3",
    "node": "node:n2",
    "tool": "tool:write_file",
    "command": "command:git push",
    "write": "write:src/**",
    "fail": "fail",
    "regression": "regression",
    "error": "error",
    "spend": "spend:2.50",
    "tokens": "tokens:200k",
}
_LONGEST = 1000


def parse_breakpoint(text: str, config: RunConfig) -> Breakpoint:
    return read_breakpoint(text, config.workspace, priced=all(model.price for model in config.models.all()))


def read_breakpoint(text: str, workspace: str, *, priced: bool = True) -> Breakpoint:
    """For a form, which has no configuration yet."""
    name, _, value = (part.strip() for part in text.partition(":"))
    kind = next((kind for kind in get_args(Kind) if kind == name.lower()), None)
    if kind is None:
        raise BadInput(f"{one_line(text)!r} is no breakpoint. The forms are: {', '.join(FORMS.values())}.")
    try:
        return Breakpoint(kind=kind, value=_value(kind, value, workspace, priced))
    except BadInput as problem:
        raise BadInput(f"The breakpoint {one_line(text)!r} cannot be used. {problem}") from problem


def _value(kind: Kind, value: str, workspace: str, priced: bool) -> str:
    if len(value) > _LONGEST or "\n" in value or printable(value) != value:
        raise BadInput(f"It must be one line of {_LONGEST:,} characters at most.")
    if kind == "round" and not value:
        return ""
    if bool(value) != (":" in FORMS[kind]):
        raise BadInput(f"Write it as in {FORMS[kind]}.")
    if kind == "role" and value.lower() not in ROLES:
        raise BadInput(f"The roles are {', '.join(ROLES)}.")
    if kind == "node" and not re.fullmatch(r"n\d+", value.lower()):
        raise BadInput("Name a node by its id, such as n2.")
    if kind == "spend" and not priced:
        raise BadInput(f"A model's price is unknown. Stop at a number of tokens instead, as in {FORMS['tokens']}.")
    if kind in ("round", "spend", "tokens"):
        if not (number := to_nano(parse_usd(value)) if kind == "spend" else parse_count(value)):
            raise BadInput("It must be above zero.")
        return str(number)
    if kind == "write":
        try:
            return check_glob(value, workspace)
        except BadInput as problem:
            raise BadInput(f"Give a path or a glob inside the workspace, as in {FORMS[kind]}.") from problem
    return value.lower() if kind in ("role", "node") else value


def with_breakpoints(config: RunConfig, specs: list[str] | tuple[str, ...]) -> RunConfig:
    points = dict.fromkeys(parse_breakpoint(spec, config) for spec in specs)
    return config.model_copy(update={"breakpoints": tuple(points)})
