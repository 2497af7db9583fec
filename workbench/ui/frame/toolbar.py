"""The controls of a run."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from workbench.ui.actions import Actions, entries
from workbench.ui.icons import icon
from workbench.ui.theme import theme
from workbench.ui.widgets.layout import boxed, restyle, row

if TYPE_CHECKING:
    from workbench.ui.hub import Hub


class Toolbar(QToolBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__("Toolbar")
        self._book, self._room = actions, row()
        room = boxed(self._room)
        room.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMovable(False)
        self.setIconSize(QSize(20, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self.addAction(actions["new_run"])
        self.addSeparator()
        self.addActions([actions[name] for name in ("continue", "pause", "stop")])
        self.addSeparator()
        steps = ("step_into", "step_over", "step_out", "step_round")
        self.addActions([actions[name] for name in steps])
        self.addSeparator()
        self.addActions([actions["fork"], actions["controls"]])
        self.addWidget(room)
        self.addActions([actions["needs_you"], actions["settings"]])
        for name in (*steps, "settings"):
            self.button(name).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        for button in self.findChildren(QToolButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the focus where it is
        self._paint_icons()
        self._count(0)

    def furnish(self, hub: "Hub") -> None:
        from workbench.ui.frame.gauges import Gauges

        self.gauges = Gauges()
        self._room.addWidget(self.gauges)
        hub.runs_changed.connect(lambda: self._count(len(hub.roster.waiting)))

    def button(self, name: str) -> QToolButton:
        button: QWidget | None = self.widgetForAction(self._book[name])
        assert isinstance(button, QToolButton)
        return button

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_room"):
            self._paint_icons()

    def _paint_icons(self) -> None:
        colors = theme()
        inks = {"continue": colors.good, "stop": colors.bad, "needs_you": colors.attention, "new_run": colors.accent}
        for entry in entries():
            if entry.icon:
                self._book[entry.name].setIcon(icon(entry.icon, inks.get(entry.name)))

    def _count(self, waiting: int) -> None:
        self._book["needs_you"].setIconText(f"Needs you: {waiting}")
        restyle(self.button("needs_you"), "tone", "attention" if waiting else "plain")
