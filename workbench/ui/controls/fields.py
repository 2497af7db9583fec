"""The fields that a new run and a live run have in common."""

from functools import partial
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QStandardItemModel
from PySide6.QtWidgets import QWidget

from workbench.core.agents import refusal
from workbench.core.config import Autonomy, Review, RunConfig
from workbench.core.policy.protect import check_glob
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field, line, lines, tick
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.numbers import read_seconds, write_seconds
from workbench.ui.widgets.text import Label, tip

Scope = Literal["run", "project", "user"]
SCOPES: dict[Scope, str] = {"run": "This run", "project": "This project", "user": "All my runs"}
EFFECTS: tuple[Literal["allow", "ask", "deny"], ...] = ("allow", "ask", "deny")
RULE_FORM = "A glob over one command's words, or TOOL:GLOB over a path. Deny wins over ask, and ask over allow."
_LEVELS: dict[Autonomy, str] = {
    "ask": "Asks before every call that can change something.",
    "guarded": "Asks before what a snapshot cannot undo, such as a push.",
    "full": "Asks only where a rule says so. It does not turn the sandbox off.",
}
_REVIEWS: dict[Review, str] = {
    "plan": "First plan",
    "contract": "Each contract",
    "verdict": "Each verdict",
    "result": "Final result",
}
_AWAY = "An unanswered gate then blocks only its node, and other work goes on."


class AutonomyChoice(Choice):
    def __init__(self) -> None:
        super().__init__(level.capitalize() for level in _LEVELS)
        self.refused = ""
        self.setAccessibleName("Autonomy")
        self.setMinimumContentsLength(5)
        for place, meaning in enumerate(_LEVELS.values()):
            self.setItemData(place, meaning, Qt.ItemDataRole.ToolTipRole)
        self.currentIndexChanged.connect(lambda: self.setToolTip(_LEVELS[self.level]))
        self.show_level("guarded")

    @property
    def level(self) -> Autonomy:
        return list(_LEVELS)[self.currentIndex()]

    def show_level(self, level: Autonomy) -> None:
        self.setCurrentIndex(list(_LEVELS).index(level))

    def fit_to(self, config: RunConfig) -> None:
        """A level that the run's agents cannot keep is listed with the reason, and cannot be chosen."""
        model, refused = self.model(), ""
        assert isinstance(model, QStandardItemModel)
        for place, (level, meaning) in enumerate(_LEVELS.items()):
            why = refusal(config.model_copy(update={"autonomy": level})) if level != config.autonomy else None
            model.item(place).setEnabled(not why)
            model.item(place).setToolTip(tip(why or meaning))
            refused = why or refused
        self.refused = refused
        self.setToolTip(tip(f"{_LEVELS[self.level]} {refused}".strip()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A higher level lifts an open gate, so no stray letter or arrow may choose one."""
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_F4):
            self.showPopup()
        else:
            event.ignore()


class AutonomyField(Field):
    def __init__(self) -> None:
        self.choice = AutonomyChoice()
        self.choice.setFixedWidth(130)
        super().__init__("Autonomy", self.choice, hint=_LEVELS[self.choice.level])
        self.choice.currentIndexChanged.connect(lambda: self.hint.say(_LEVELS[self.choice.level]))


class Oversight(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.ticks = {review: tick(label) for review, label in _REVIEWS.items()}
        self.away = Field("Defer gates after", line("Never, or 30m", width=130), hint=_AWAY)
        self.protect = Field(
            "Protected files",
            lines("Such as: tests/", 2, mono=True),
            hint="One glob a line. A run that has changed one of these cannot end verified.",
        )
        name = Label("I review")
        name.setFixedWidth(LABEL_WIDTH)
        reviews = row(name, row(*self.ticks.values(), None, gap=14))
        self.setLayout(column(reviews, self.away, self.protect, gap=12))

    def write(self, config: RunConfig) -> None:
        for review, box in self.ticks.items():
            box.setChecked(review in config.reviews)
        self.away.write(write_seconds(config.away_seconds) if config.away_seconds else "")
        self.protect.write("\n".join(config.protect))

    def reviews(self) -> tuple[Review, ...]:
        return tuple(review for review, box in self.ticks.items() if box.isChecked())

    def away_seconds(self) -> float | None:
        return self.away.optional(read_seconds)

    def globs(self, workspace: str) -> tuple[str, ...]:
        return tuple(self.protect.each(partial(check_glob, workspace=workspace)))
