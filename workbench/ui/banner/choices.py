"""The manager's choices, as buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.ui.widgets.buttons import Button, WrappingButton
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import boxed, column, row

_IN_A_ROW = 56  # characters, with four for each button's padding
_IN_VIEW = 4


def choice_buttons(choices: tuple[str, ...], answer: Callable[[str], None]) -> QWidget:
    if sum(len(choice) + 4 for choice in choices) <= _IN_A_ROW and "\n" not in "".join(choices):
        return boxed(row(*(Button(choice, partial(answer, choice)) for choice in choices), None))
    buttons = [WrappingButton(choice, partial(answer, choice)) for choice in choices]
    if len(buttons) <= _IN_VIEW:
        return boxed(column(*buttons, gap=4))
    scroller = Scroller(*buttons, gap=4, margins=(0, 0, 2, 0))
    scroller.setFixedHeight(round((scroller.fontMetrics().height() + 17) * (_IN_VIEW + 0.5)))
    return scroller
