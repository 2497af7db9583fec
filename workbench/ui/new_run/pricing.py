"""Asks once for each price that nobody knows."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QWidget

from workbench.core.money import Price
from workbench.ui.settings.prices import RateFields
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import LABEL_WIDTH
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.text import SMALL, Label, Prose


class PriceQuestion(QFrame):
    def __init__(self, model: str, make_free: Callable[[str], None]) -> None:
        super().__init__()
        self.setProperty("kind", "callout")
        self.setProperty("wash", "attention")
        self.rates, self.free = RateFields(), Button("It is free", lambda: make_free(model))
        self.free.setToolTip("As a model on your own machine is")
        question = Prose(f"What does {model} cost?", font=ui_font(bold=True))
        why = Prose("Dollars per million tokens. A cap needs it, and it is remembered.", "quiet", ui_font(SMALL))
        entry = row(self.rates, column(Label(" ", scale=SMALL), self.free, None, gap=4), grow=self.rates)
        self.setLayout(column(question, why, entry, gap=4, margins=(12, 10, 12, 10)))


class PriceQuestions(QWidget):
    def __init__(self, make_free: Callable[[str], None]) -> None:
        super().__init__()
        self._make_free = make_free
        self._made: dict[str, PriceQuestion] = {}  # kept, with what was typed into them
        self.asked: dict[str, PriceQuestion] = {}
        self._layout = column(margins=(LABEL_WIDTH + 8, 0, 0, 0))
        self.setLayout(self._layout)
        self.hide()

    def ask(self, models: list[str]) -> None:
        for model in models:
            if model not in self._made:
                self._made[model] = PriceQuestion(model, self._make_free)
                self._layout.addWidget(self._made[model])
        self.asked = {model: self._made[model] for model in models}
        for model, question in self._made.items():
            question.setVisible(model in self.asked)
        self.setVisible(bool(models))

    def answers(self, *, required: bool) -> dict[str, Price]:
        return {model: asked.rates.price() for model, asked in self.asked.items() if required or not asked.rates.blank}
