"""The fields of a new run, and the RunSpec that they make."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.client import RunSpec
from workbench.client.breakpoints import FORMS, read_breakpoint
from workbench.client.starting.spec import workspace_folder
from workbench.core.commands import message
from workbench.core.errors import BadInput
from workbench.store.home import Home
from workbench.ui.abilities import SOFT_CAP
from workbench.ui.controls.fields import AutonomyField, Oversight
from workbench.ui.new_run.agents import AgentCards, AgentField
from workbench.ui.new_run.equipment import Equipment
from workbench.ui.new_run.lookup import Seated, Wishes
from workbench.ui.new_run.options import LimitOptions, RuleLists, Rules, SandboxOptions
from workbench.ui.new_run.pricing import PriceQuestions
from workbench.ui.new_run.roles import RoleOptions, read_model
from workbench.ui.new_run.standing import StandingOptions
from workbench.ui.new_run.workflow import WorkflowField
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold, Scroller
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field, WrongField, line, lines, tick
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.numbers import read_nano_usd
from workbench.ui.widgets.text import caption

_GOAL = "What should be true when the run ends? Say how it can be checked, if you know."
_CAP = "The run waits for you before a call could pass it. Empty means no cap."


class Form(QWidget):
    def __init__(self, prices: PriceQuestions, providers: Button, trust: QWidget) -> None:
        super().__init__()
        browse = Button("Browse…", lambda: self.folder.browse("Choose the folder"))
        for button in (browse, providers):
            button.setFixedWidth(browse.fontMetrics().horizontalAdvance("Add server…") + 28)
        self.goal = Field("Goal", lines(_GOAL, 4))
        self.folder = Field("Folder", line("The project that the agents work in"), browse)
        self.names = Choice(placeholder="provider:name")
        self.model = Field("Model", self.names, providers)
        self.agent, self.agents, self.equipment = AgentField(self.model), AgentCards(), Equipment()
        self.cap = Field("Cap in dollars", line("No cap", width=130), hint=_CAP)
        self.copy = tick("Work in a copy", "The run gets a new folder beside yours, and yours stays as it is.")
        self.autonomy, self.oversight, self.permissions = AutonomyField(), Oversight(), RuleLists()
        self.rules, self.limits, self.roles, self.sandbox = Rules(), LimitOptions(), RoleOptions(), SandboxOptions()
        self.breakpoints = Field(
            "Stop at", lines("Such as: role:executor", 2, mono=True), hint=f"One a line: {', '.join(FORMS.values())}."
        )
        self.workflow = WorkflowField()
        self.life = StandingOptions()
        self.life.standing.toggled.connect(self.limits.set_standing)
        sections = {
            "Checks and constraints": self.rules,
            "Reviews and protected files": self.oversight,
            "Allow, ask and deny rules": self.permissions,
            "Rounds, tokens and time": self.limits,
            "Standing goal, schedules and wakes": self.life,
            "Models for each role": self.roles,
            "MCP servers and plugins": self.equipment,
            "Sandbox and snapshots": self.sandbox,
            "Breakpoints": self.breakpoints,
        }
        self.folds = {title: Fold(title, partial(_padded, section)) for title, section in sections.items()}
        for fold in self.folds.values():
            fold.set_open(False)
        folder = column(
            self.folder, column(row(self.copy, None), trust, gap=6, margins=(LABEL_WIDTH + 8, 0, 0, 0)), gap=6
        )
        who = column(self.agent, self.model, self.agents)
        how = (self.cap, self.autonomy, self.workflow, self.sandbox.caution)
        parts = (
            self.goal,
            folder,
            who,
            prices,
            *how,
            rule(),
            column(caption("More options"), *self.folds.values(), gap=6),
        )
        self._scroller = Scroller(*parts, gap=12, margins=(20, 18, 20, 12))
        self.setLayout(column(self._scroller))

    def spec(self, home: Home) -> RunSpec:
        """Raises WrongField for the first field that cannot be used."""
        self._mark_mistakes(home)
        goal, folder = self.goal.read(_read_goal), self.folder.read(partial(_read_folder, home))
        name, cap = self.model.read(read_model), self.cap.optional(read_nano_usd)
        limits, (main, roles) = self.limits.limits(cap), self.roles.specs(name)
        return RunSpec(
            goal=goal,
            workspace=folder,
            model=main,
            manager=roles["manager"],
            executor=roles["executor"],
            auditor=roles["auditor"],
            fallback=roles["fallback"],
            stronger=roles["stronger"],
            workflow=self.workflow.workflow,
            autonomy=self.autonomy.choice.level,
            reviews=self.oversight.reviews(),
            away_seconds=self.oversight.away_seconds(),
            protect=self.oversight.globs(str(folder)),
            rules=self.permissions.rules(),
            copy=self.copy.isChecked(),
            constraints=self.rules.read(self.rules.constraints),
            checks=self.rules.read(self.rules.checks),
            breakpoints=self.breakpoints.each(lambda text: read_breakpoint(text, str(folder)).spec),
            mcp_files=self.equipment.mcp_files(),
            plugins=self.equipment.plugins(),
            limits=limits,
            defaults=False,  # they stand in the fields, where the person may have removed them
            **self.life.life(str(folder)),
            **self.sandbox.confinement(),
        )

    def wishes(self) -> Wishes:
        capped = self.cap.text or (self.life.standing.isChecked() and self.life.budgets.money.text)
        return Wishes(self.autonomy.choice.level, self.sandbox.confinement()["network"], bool(capped))

    def show_agents(self, agents: Sequence[Seated]) -> None:
        self.agents.show_agents(agents)
        self.cap.hint.say(SOFT_CAP if agents else _CAP)

    def point_at(self, field: Field) -> None:
        for fold in self.folds.values():
            if fold.isAncestorOf(field):
                fold.set_open(True)
        field.setFocus()
        QTimer.singleShot(50, self, lambda: self._scroller.ensureWidgetVisible(field, 0, 60))  # once it is laid out

    def _mark_mistakes(self, home: Home) -> None:
        """All that are in sight at once, so that nobody has to press Start for each."""
        readers: dict[Field, Callable[[str], object]] = {
            self.goal: _read_goal,
            self.folder: partial(_read_folder, home),
            self.model: read_model,
            self.cap: lambda text: text and read_nano_usd(text),
        }
        for field, reader in readers.items():
            with suppress(WrongField):
                field.read(reader)


def _read_goal(text: str) -> str:
    if not text:
        raise BadInput("Write a goal, such as: Make the failing tests pass, without changing them.")
    return message(text, "goal")


def _read_folder(home: Home, text: str) -> Path:
    if not text:
        raise BadInput("Choose the folder that the agents work in. For a new project, an empty one will do.")
    return workspace_folder(text, home)


def _padded(section: QWidget) -> QWidget:
    return boxed(column(section, margins=(0, 2, 0, 10)))
