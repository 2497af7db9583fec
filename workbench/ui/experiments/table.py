"""The figures of each configuration, as a table."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from workbench.core.messages import ROLES
from workbench.core.text import duration, one_line
from workbench.evaluate.experiments.figures import Figures
from workbench.evaluate.experiments.model import dollars
from workbench.ui.experiments.words import NOTHING, interval, percent, shares
from workbench.ui.looks import compact
from workbench.ui.widgets.text import tip

_Align = Qt.AlignmentFlag
_NAMES = 2  # columns that hold no number


def _short_shares(arm: Figures) -> str:
    if not arm.role_shares.keys() & set(ROLES):
        return percent(None)
    return "/".join(percent(arm.role_shares.get(role, 0))[:-1] for role in ROLES) + "%"


COLUMNS: dict[str, Callable[[Figures], str]] = {
    "Workflow": lambda arm: one_line(arm.workflow, 40),
    "Model": lambda arm: one_line(arm.model, 60),
    "Pass rate": lambda arm: percent(arm.pass_rate),
    "95% interval": interval,
    "Passed": lambda arm: f"{arm.passed:,} of {arm.judged:,}",
    "False completions": lambda arm: (
        f"{arm.false_completions:,}" if arm.claims_known else "unknown" if arm.judged else NOTHING
    ),
    "Errors": lambda arm: f"{arm.errors:,}",
    "Tokens": lambda arm: ("≈ " if arm.estimated else "") + compact(arm.tokens) if arm.tokens else NOTHING,
    "Cost": lambda arm: (
        ("≈ " if arm.estimated and arm.usd else "") + dollars(arm.usd) if arm.tokens or arm.usd != 0 else NOTHING
    ),
    "Time": lambda arm: duration(arm.seconds),
    "Role shares": _short_shares,
}
_HINTS = {
    "False completions": "The agent said that it was done, and the verifier disagreed.",
    "Errors": "Trials with no reward. They count neither as passes nor as failures.",
    "Time": "The agents' working time, over all trials.",
    "Role shares": "Of the tokens: manager / executor / auditor.",
}


def dress_table(table: QTableView, name: str) -> None:
    table.setAccessibleName(name)
    table.setProperty("kind", "table")
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.setCornerButtonEnabled(False)
    for header in (table.horizontalHeader(), table.verticalHeader()):
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 14)


class FiguresTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(COLUMNS))
        dress_table(self, "Results by configuration")
        self.verticalHeader().hide()
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for place, title in enumerate(COLUMNS):
            self.setHorizontalHeaderItem(place, heading := _item(place))
            heading.setText(title.replace("False ", "False\n"))
            heading.setToolTip(tip(_HINTS.get(title, "")))

    def present(self, arms: Sequence[Figures]) -> None:
        self.setRowCount(len(arms))
        for row, arm in enumerate(arms):
            for place, (title, text) in enumerate(COLUMNS.items()):
                if (item := self.item(row, place)) is None:
                    self.setItem(row, place, item := _item(place))
                item.setText(text(arm))
                spoken = shares(arm) if title == "Role shares" else item.text()
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{title}: {spoken}")
                item.setToolTip(tip(spoken))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        header = self.horizontalHeader()
        needs = [max(self.sizeHintForColumn(place), header.sectionSizeHint(place)) for place in range(len(COLUMNS))]
        spare = self.viewport().width() - sum(needs)
        each, rest = divmod(max(0, spare), len(needs))
        for place, width in enumerate(needs):
            header.resizeSection(place, width + each + (place < rest))
        bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
        self.setFixedHeight(header.sizeHint().height() + self.verticalHeader().length() + bar + 2 * self.frameWidth())


def _item(place: int) -> QTableWidgetItem:
    item = QTableWidgetItem()
    item.setTextAlignment((_Align.AlignLeft if place < _NAMES else _Align.AlignRight) | _Align.AlignVCenter)
    return item
