"""Where a person wants a run to stop."""

from typing import Literal, assert_never

from workbench.core.frozen import Frozen
from workbench.core.money import format_usd

Kind = Literal["role", "round", "node", "tool", "command", "write", "fail", "regression", "error", "spend", "tokens"]
Stride = Literal["into", "over", "out", "round"]


class Breakpoint(Frozen):
    kind: Kind
    value: str = ""  # a name or a glob; for a spend, nano-dollars or tokens
    enabled: bool = True

    @property
    def spec(self) -> str:
        """As a person types it. No two breakpoints of a run have the same."""
        value = f"{int(self.value) / 1e9:.9f}".rstrip("0").rstrip(".") if self.kind == "spend" else self.value
        return f"{self.kind}:{value}" if value else self.kind

    @property
    def words(self) -> str:
        match self.kind:
            case "role":
                return f"before the {self.value}'s turn"
            case "round":
                return f"before round {self.value}" if self.value else "before each round"
            case "node":
                return f"before work on {self.value}"
            case "tool":
                return f"before the tool {self.value}"
            case "command":
                return f"before the command {self.value}"
            case "write":
                return f"at a write to {self.value}"
            case "fail":
                return "after a failed verdict"
            case "regression":
                return "after a regression"
            case "error":
                return "after a tool error"
            case "spend":
                return f"at a spend of {format_usd(int(self.value))}"
            case "tokens":
                return f"at {int(self.value):,} tokens"
            case _:
                assert_never(self.kind)
