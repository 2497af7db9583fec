"""A check, and what it finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.core.text import count

Area = Literal["data", "sandbox", "keys", "agents", "servers", "mcp", "plugins", "tools"]
Status = Literal[
    "ok",
    "absent",  # optional, and not there
    "warning",  # runs work, but with less
    "problem",  # something that the person set up does not work
]
AREAS: dict[Area, str] = {
    "data": "Settings and data",
    "sandbox": "Sandbox",
    "keys": "Keys",
    "agents": "Agents",
    "servers": "Model servers",
    "mcp": "MCP servers",
    "plugins": "Plugins",
    "tools": "Skills and search",
}


@dataclass(frozen=True)
class Finding:
    area: Area
    name: str
    status: Status
    detail: str
    mend: str = ""


@dataclass(frozen=True, eq=False)
class Check:
    area: Area
    name: str
    look: Callable[["Check"], Iterable[Finding]]  # it blocks
    seconds: float = 45
    if_silent: str = "Run the doctor again when the machine is less busy."

    def found(self, status: Status, detail: str, mend: str = "", *, name: str = "") -> Finding:
        return Finding(self.area, name or self.name, status, detail, mend)


def conclusion(findings: Sequence[Finding]) -> str:
    problems, warnings = (sum(each.status == status for each in findings) for status in ("problem", "warning"))
    counts = [count(number, noun) for number, noun in ((problems, "problem"), (warnings, "warning")) if number]
    words = f"{' and '.join(counts)}." if counts else "No problems."
    sources = [each.status for each in findings if each.area in ("keys", "agents", "servers")]
    if not sources:
        return f"{words} The other checks need a settings file that can be read."
    return words if "ok" in sources else f"{words} Beyond the demo, a run needs a key, an agent or a model server."
