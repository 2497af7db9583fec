"""A gate: one action, held for a person's answer."""

from typing import Literal

from pydantic import Field

from workbench.core.config import Review
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.messages import Json, Role

_JSON_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": list,
    "object": dict,
}


class Gate(Frozen):
    id: str
    kind: Literal["call", "check", Review]
    why: str
    subject: str  # the command, the path, or the heading of what is reviewed
    node: str | None = None
    role: Role | None = None
    tool: str | None = None
    arguments: Json = Field(default_factory=dict)  # exactly what an approval lets through
    parameters: Json | None = None  # their schema, if they can be edited
    detail: str = ""  # the diff that a call would make, or the text under review
    can_leave_sandbox: bool = False
    needs_outside: bool = False  # it will probably fail inside the sandbox
    always: tuple[str, ...] = ()  # the rules that "always allow" would save

    @property
    def deferrable(self) -> bool:
        return self.kind == "contract" or (self.kind == "call" and self.role == "executor")

    def check_edit(self, arguments: Json) -> None:
        """A mistyped edit must not use up the approval, or run something that nobody meant."""
        if self.parameters is None:
            raise BadInput(f"Gate {self.id} has no arguments to edit.")
        known: Json = self.parameters.get("properties", {})
        for name, value in arguments.items():
            if name not in known:
                raise BadInput(f"There is no argument {name!r}. The arguments are: {', '.join(known)}.")
            wanted = str(known[name].get("type"))
            if value is not None and not isinstance(value, _JSON_TYPES.get(wanted, object)):
                raise BadInput(f"The argument {name!r} must be of the type {wanted}.")
        if missing := [name for name in self.parameters.get("required", ()) if arguments.get(name) is None]:
            raise BadInput(f"The edited arguments replace the old ones, and lack {', '.join(map(repr, missing))}.")


class Grant(Frozen):
    """An approval whose action is not a call that is waiting: a check, or a call whose gate was deferred."""

    tool: str  # "" for a check
    arguments: Json
    outside: bool = False
    node: str | None = None  # whose executor may make the call
