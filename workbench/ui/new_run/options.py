"""What most runs leave as it is."""

from typing import TypedDict

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.core.config import REBUILDABLE, Limits
from workbench.core.policy.rules import Rule
from workbench.store.typed_rules import read_pattern
from workbench.ui.controls.fields import EFFECTS, RULE_FORM
from workbench.ui.widgets.fields import LABEL_WIDTH, Field, line, lines
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.numbers import read_count, read_seconds

_UNCONFINED = "commands can change anything that you can"
_TIMES = {
    "manager_seconds": "Manager's turn",
    "executor_seconds": "Executor's turn",
    "auditor_seconds": "Auditor's turn",
    "command_seconds": "Each command",
    "check_seconds": "Each check",
}


class Rules(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.checks = Field(
            "Checks",
            lines("Such as: pytest -q", 2, mono=True),
            hint="One command a line. Each must exit 0 for the run to be verified.",
        )
        self.constraints = Field(
            "Constraints",
            lines("Such as: Do not change the tests.", 2),
            hint="One a line. Every role sees them in every call.",
        )
        self.setLayout(column(self.checks, self.constraints, gap=10))
        self._whole: dict[str, str] = {}

    def on_one_line(self, text: str) -> str:
        """One from the settings may have line breaks, which here would make several of it."""
        self._whole[shown := text.strip().replace("\n", " ⏎ ")] = text
        return shown

    def read(self, field: Field) -> list[str]:
        return [self._whole.get(entry, entry) for entry in field.lines()]


class RuleLists(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.allow = Field("Allow", lines("Such as: git commit *", 2, mono=True))
        self.ask = Field("Ask", lines("Such as: edit_file:migrations/", 2, mono=True))
        self.deny = Field("Deny", lines("Such as: git push *", 2, mono=True), hint=f"One a line. {RULE_FORM}")
        self.setLayout(column(self.allow, self.ask, self.deny, gap=10))

    def rules(self) -> list[Rule]:
        return [
            Rule(effect=effect, pattern=pattern)
            for effect, field in zip(EFFECTS, (self.allow, self.ask, self.deny), strict=True)
            for pattern in field.each(read_pattern)
        ]


class LimitOptions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        usual = Limits()
        self._rounds = line(str(usual.max_rounds))
        self.rounds = Field("Rounds", self._rounds)
        self.tokens = Field("Tokens", line("No cap, or such as 2m"))
        self.working_time = Field("Working time", line("No cap, or such as 2h"))
        self.times = {name: Field(label, line(f"{getattr(usual, name) / 60:g} min")) for name, label in _TIMES.items()}
        manager, executor, auditor, command, check = self.times.values()
        left, right = (self.rounds, self.tokens, self.working_time, command), (manager, executor, auditor, check)
        self.setLayout(row(column(*left, None), column(*right, None), gap=24))

    def set_standing(self, standing: bool) -> None:
        self._rounds.setPlaceholderText("No cap for life" if standing else str(Limits().max_rounds))

    def limits(self, max_nano_usd: int | None) -> Limits:
        given = {
            "max_rounds": self.rounds.optional(read_count),
            "max_tokens": self.tokens.optional(read_count),
            "max_seconds": self.working_time.optional(read_seconds),
            "max_nano_usd": max_nano_usd,
            **{name: field.optional(read_seconds) for name, field in self.times.items()},
        }
        return Limits.model_validate({name: value for name, value in given.items() if value is not None})


class Confinement(TypedDict):
    sandbox: bool
    network: bool
    writable: list[str]
    rebuildable: list[str]


class SandboxOptions(QWidget):
    """`caution` is for the form to place in plain sight, since these options are folded away."""

    def __init__(self) -> None:
        super().__init__()
        self.no_network = QCheckBox("No network for commands")
        self.no_sandbox = QCheckBox(f"No sandbox: {_UNCONFINED}")
        self.no_sandbox.setProperty("tone", "attention")
        self.writable = Field(
            "Also writable", lines("Such as: ~/.cache/models", 2), hint="Folders outside the workspace, one a line."
        )
        self.rebuildable = Field(
            "Rebuildable", lines("", 3), hint="Folders that snapshots leave out, parted by commas."
        )
        self.rebuildable.write(", ".join(REBUILDABLE))
        self.no_sandbox.toggled.connect(self.no_network.setDisabled)
        self.no_sandbox.toggled.connect(self.writable.setDisabled)
        self.no_sandbox.toggled.connect(self._warn)
        self.caution, self._obstacle = Caution(), ""
        switches = column(self.no_network, self.no_sandbox, margins=(LABEL_WIDTH + 8, 0, 0, 0))
        self.setLayout(column(switches, self.writable, self.rebuildable, gap=10))

    def show_obstacle(self, obstacle: str) -> None:
        self._obstacle = obstacle
        self._warn()

    def _warn(self) -> None:
        if self.no_sandbox.isChecked():
            self.caution.say(f"The sandbox is off, so {_UNCONFINED}.")
        elif self._obstacle:
            self.caution.say(
                f"There is no sandbox here: {self._obstacle}. So {_UNCONFINED}, and the network cannot be turned off. "
                "Checks and audits work on a copy."
            )
        else:
            self.caution.say("")

    def confinement(self) -> Confinement:
        off = self.no_sandbox.isChecked()
        return Confinement(
            sandbox=not off,
            network=off or not self.no_network.isChecked(),
            writable=[] if off else self.writable.lines(),
            rebuildable=[
                name.strip() for entry in self.rebuildable.lines() for name in entry.split(",") if name.strip()
            ],
        )
