"""Every trial as a cell: a row for each task, and a column for each repeat of each configuration."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from workbench.core.text import one_line
from workbench.evaluate.experiments.model import Experiment
from workbench.ui.experiments.table import dress_table
from workbench.ui.experiments.words import FALSE_COMPLETION, Arm, arm_names, trial_look
from workbench.ui.icons import icon
from workbench.ui.looks import Look
from workbench.ui.theme import theme, ui_font
from workbench.ui.widgets.rows import ROW, Index
from workbench.ui.widgets.text import SMALL, tip

_TOP = QModelIndex()
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_NARROWEST, _WIDEST = 30, 190


class GridModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.experiment: Experiment | None = None
        self.tasks: list[str] = []
        self.columns: list[tuple[Arm, int]] = []  # the second tells apart trials of one task and configuration
        self.names: dict[Arm, str] = {}
        self._places: dict[tuple[str, tuple[Arm, int]], int] = {}

    def present(self, experiment: Experiment) -> None:
        """The same experiment keeps its selection and its scroll."""
        places: dict[tuple[str, tuple[Arm, int]], int] = {}
        for place, trial in enumerate(experiment.trials):
            arm, repeat = (trial.workflow, trial.model), trial.repeat
            while (trial.task, (arm, repeat)) in places:
                repeat += 1
            places[trial.task, (arm, repeat)] = place
        if self.experiment and self.experiment.id == experiment.id and places == self._places:
            self.experiment = experiment
            if places:
                self.dataChanged.emit(self.index(0, 0), self.index(len(self.tasks) - 1, len(self.columns) - 1))
            return
        self.beginResetModel()
        arms = list(dict.fromkeys(arm for _, (arm, _) in places))
        self.experiment, self._places, self.tasks = experiment, places, sorted({task for task, _ in places})
        self.names = dict(zip(arms, arm_names(arms), strict=True))
        self.columns = sorted({column for _, column in places}, key=lambda each: (arms.index(each[0]), each[1]))
        self.endResetModel()

    def place(self, index: Index) -> int | None:
        """Among the experiment's trials."""
        return self._places.get((self.tasks[index.row()], self.columns[index.column()])) if index.isValid() else None

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.tasks)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if self.experiment is None or (place := self.place(index)) is None:
            return None
        trial = self.experiment.trials[place]
        look = trial_look(trial, live=self.experiment.status == "running")
        if role == ROW:
            return look
        said = f"{look.word}: {trial.task}, {self._title(index.column())}"
        return {_Role.AccessibleTextRole: said, _Role.ToolTipRole: tip(said)}.get(_Role(role))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        across = orientation == Qt.Orientation.Horizontal
        if role not in (_Role.DisplayRole, _Role.ToolTipRole) or section >= len(self.columns if across else self.tasks):
            return None
        text = self._title(section) if across else self.tasks[section]
        return tip(text) if role == _Role.ToolTipRole else one_line(text, 36)

    def _title(self, column: int) -> str:
        arm, repeat = self.columns[column]
        return f"{self.names[arm]}, repeat {repeat}"


class _Header(QHeaderView):
    """A configuration's name spans its repeats."""

    def __init__(self, model: GridModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._grid = model

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().height() + 12)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        (arm, repeat), colors = self._grid.columns[section], theme()
        own = [place for place, (other, _) in enumerate(self._grid.columns) if other == arm]
        half = rect.height() // 2
        group = QRect(self.sectionViewportPosition(own[0]), 3, len(own) * rect.width(), half)
        painter.save()
        painter.setClipRect(rect)
        painter.fillRect(rect, colors.surface)
        painter.setPen(colors.border)
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.drawLine(group.left(), 0, group.left(), rect.bottom())
        painter.setFont(ui_font(SMALL, bold=True))
        painter.setPen(colors.text)
        name = painter.fontMetrics().elidedText(self._grid.names[arm], Qt.TextElideMode.ElideMiddle, group.width() - 8)
        painter.drawText(group, _Align.AlignCenter, name)
        painter.setFont(ui_font(SMALL))
        painter.setPen(colors.muted)
        label = f"Repeat {repeat}" if rect.width() > 80 else str(repeat)
        painter.drawText(rect.adjusted(0, half, 0, -2), _Align.AlignCenter, label)
        painter.restore()


class _Cells(QStyledItemDelegate):
    def __init__(self, model: GridModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._grid = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look: Look | None = index.data(ROW)
        colors, area, columns = theme(), option.rect.adjusted(3, 2, -2, -2), self._grid.columns
        painter.save()
        if not index.column() or columns[index.column() - 1][0] != columns[index.column()][0]:
            painter.setPen(colors.border)
            painter.drawLine(option.rect.topLeft(), option.rect.bottomLeft())
        ink = colors.tone(look.tone if look else "quiet")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(colors.text)
        painter.setBrush(colors.tint(ink, 0.12) if look and look.tone != "quiet" else colors.surface)
        painter.drawRoundedRect(area, 5, 5)
        if look:
            painter.setFont(ui_font(SMALL))
            measure = painter.fontMetrics().horizontalAdvance
            word = "False" if look is FALSE_COMPLETION and measure(look.word) + 30 > area.width() else look.word
            word = word if measure("Running") + 30 <= area.width() else ""
            left = area.center().x() - (measure(word) + 5 if word else 0) // 2 - 6
            icon(look.icon, ink).paint(painter, QRect(left, area.center().y() - 6, 14, 14))
            painter.setPen(ink)
            painter.drawText(area.adjusted(left + 19 - area.left(), 0, 0, 0), _Align.AlignVCenter, word)
        painter.restore()


class Grid(QTableView):
    opened = Signal()  # not `activated`, which some desktops send on a single click

    def __init__(self) -> None:
        super().__init__()
        self.cells = GridModel(self)
        self.setHorizontalHeader(_Header(self.cells, self))
        self.setModel(self.cells)
        self.setItemDelegate(_Cells(self.cells, self))
        dress_table(self, "Trials by task and configuration")
        self.setAccessibleDescription("Arrow keys choose a trial, and Enter opens its run.")
        self.horizontalHeader().setMinimumSectionSize(_NARROWEST)
        self.cells.modelReset.connect(self._fit)
        self.doubleClicked.connect(self.opened)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        share = self.viewport().width() // max(1, self.cells.columnCount())
        named = 110 * len(self.cells.names) // max(1, self.cells.columnCount())  # room for a configuration's name
        self.horizontalHeader().setDefaultSectionSize(max(_NARROWEST, named, min(_WIDEST, share)))
