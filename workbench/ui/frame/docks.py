"""Which docks show, and where. A dock shows unless it was closed, needs a run, or gives way to another."""

import zlib
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QByteArray, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QTabBar, QTabWidget

from workbench.ui.actions import Actions
from workbench.ui.frame.dock import Area, Dock
from workbench.ui.preferences import Preferences

_VERSION = 1  # raise it when the set of docks changes
_LEFT, _RIGHT, _BOTTOM = Area.LeftDockWidgetArea, Area.RightDockWidgetArea, Area.BottomDockWidgetArea
_USUAL = {"runs": _LEFT, "plan": _LEFT, "search": _LEFT, "evidence": _RIGHT, "budget": _RIGHT, "timeline": _BOTTOM}
_SIDES = {"left": _LEFT, "right": _RIGHT, "top": Area.TopDockWidgetArea, "bottom": _BOTTOM}
_BARS = 205  # about what the menus, the toolbar, the timeline and the status bar take
_WITHOUT_A_RUN = ("runs", "search")


class Docks(QObject):
    settled = Signal()

    def __init__(self, stage: QMainWindow, actions: Actions, docks: list[Dock]) -> None:
        super().__init__(stage)
        self._stage, self._book = stage, actions
        self._docks = {dock.name: dock for dock in docks}
        self._closed, self._has_run, self._budget_wanted = {"search"}, False, True
        self._heights: dict[str, int] = {}  # Qt forgets how a side was shared while a dock is hidden
        self._front: set[str] = set()  # and which tab was on top
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._fit)
        option = QMainWindow.DockOption
        stage.setDockOptions(option.AllowNestedDocks | option.AllowTabbedDocks)
        stage.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        stage.setDocumentMode(True)
        for dock in docks:
            stage.addDockWidget(_USUAL[dock.name], dock)
            dock.dismissed.connect(partial(self.close, dock.name))
            dock.menu_wanted.connect(partial(self._open_menu, dock))
            for moved in (dock.dockLocationChanged, dock.topLevelChanged):
                moved.connect(lambda _: self._soon.start())
        actions.bind({f"dock_{name}": partial(self._toggle, name) for name in _USUAL if name != "search"})
        actions.bind({"reset_layout": self.reset})

    def __getitem__(self, name: str) -> Dock:
        return self._docks[name]

    def __iter__(self) -> Iterator[Dock]:
        return iter(self._docks.values())

    def set_run_open(self, has_run: bool) -> None:
        self._has_run = has_run
        self._settle()

    def want_budget(self, wanted: bool) -> None:
        """Under the evidence, it leaves its room to the tabs that need it."""
        self._budget_wanted = wanted
        self._settle()

    def reveal(self, name: str) -> None:
        self._closed.discard(name)
        if name != "search" and self._stacked(name, "search"):
            self._closed.add("search")
        self._settle()
        self[name].raise_()

    def close(self, name: str) -> None:
        self._closed.add(name)
        self._settle()

    def reset(self) -> None:
        for name, area in _USUAL.items():
            self[name].setFloating(False)
            self._stage.removeDockWidget(self[name])
            self._stage.addDockWidget(area, self[name], Qt.Orientation.Vertical)
            self[name].setVisible(name != "search")  # a hidden dock takes no size
        width, height = max(1280, self._stage.window().width()), self._stage.window().height()
        widths = [round(95 + width / 8), round(95 + width * 3 / 16)]
        self._stage.resizeDocks([self["runs"], self["evidence"]], widths, Qt.Orientation.Horizontal)
        runs = round(height * 0.29)
        self._closed, self._heights = {"search"}, {"runs": runs, "plan": max(runs, height - _BARS - runs)}
        self._share_heights()
        self._settle(measure=False)

    def save(self, preferences: Preferences) -> None:
        state = bytes(self._stage.saveState(_VERSION).data())
        preferences.docks = (_checksum(state) + state).hex()
        self._measure()
        preferences.closed, preferences.heights = sorted(self._closed - {"search"}), self._heights
        preferences.front = sorted(self._front)

    def restore(self, preferences: Preferences) -> None:
        saved = bytes.fromhex(preferences.docks)
        sound = len(saved) > 4 and saved[:4] == _checksum(saved[4:])  # Qt trusts the bytes that it is given
        if not (sound and self._stage.restoreState(QByteArray(saved[4:]), _VERSION)):
            self.reset()
            return
        self._closed, self._heights = {"search", *preferences.closed} & set(_USUAL), dict(preferences.heights)
        self._front = set(preferences.front)
        for dock in self:
            if dock.isFloating() and not QGuiApplication.screenAt(dock.pos() + QPoint(40, 12)):
                dock.setFloating(False)
        self._settle(measure=False)

    def _toggle(self, name: str) -> None:
        if self[name].isHidden():
            self._budget_wanted |= name == "budget"
            self.reveal(name)
        else:
            self.close(name)

    def _place(self, dock: Dock) -> Area | None:
        return None if dock.isFloating() else self._stage.dockWidgetArea(dock)

    def _stacked(self, name: str, other: str) -> bool:
        """Whether the two compete for the room of one side."""
        place = self._place(self[name])
        return bool(place and place == self._place(self[other])) and not self._stage.tabifiedDockWidgets(self[other])

    def _settle(self, *, measure: bool = True) -> None:
        shown = {name for name in _USUAL if self._has_run or name in _WITHOUT_A_RUN} - self._closed
        if "search" in shown:
            shown -= {name for name in ("runs", "plan") if self._stacked(name, "search")}
        if "evidence" in shown and not self._budget_wanted and self._stacked("evidence", "budget"):
            shown.discard("budget")
        changed = shown != {dock.name for dock in self if not dock.isHidden()}
        if changed and measure:
            self._measure()
        for dock in sorted(self, key=lambda dock: dock.name not in shown):  # an emptied side would lose its width
            dock.setVisible(dock.name in shown)
            if dock.name != "search":
                self._book[f"dock_{dock.name}"].setChecked(dock.name in shown)
        if changed:
            self._share_heights()
            for name in self._front & shown:
                self[name].raise_()
        self._fit()

    def _sharing(self) -> list[Dock]:
        """The docks that share a side's height with another that can stretch."""
        able = [dock for dock in self if not dock.isHidden() and not dock.snug and self._place(dock) in (_LEFT, _RIGHT)]
        return [dock for dock in able if sum(self._place(other) == self._place(dock) for other in able) > 1]

    def _measure(self) -> None:
        if self._stage.isVisible() and (layout := self._stage.layout()):
            layout.activate()
            self._heights |= {dock.name: dock.height() for dock in self._sharing()}
            for dock in self:
                if not dock.isHidden() and any(not other.isHidden() for other in self._stage.tabifiedDockWidgets(dock)):
                    on_top = dock.geometry().right() >= 0  # Qt parks the other tabs outside the window
                    (self._front.add if on_top else self._front.discard)(dock.name)

    def _share_heights(self) -> None:
        if docks := [dock for dock in self._sharing() if 0 < self._heights.get(dock.name, 0) < 2**15]:
            self._stage.resizeDocks(docks, [self._heights[dock.name] for dock in docks], Qt.Orientation.Vertical)

    def _fit(self) -> None:
        for dock in (dock for dock in self if dock.snug):
            place = self._place(dock)
            neighbours = [other for other in self if not other.isHidden() and self._place(other) == place]
            in_a_column = place in (_LEFT, _RIGHT) and len(neighbours) > 1
            in_a_strip = place not in (_LEFT, _RIGHT, None) and len(neighbours) <= 1
            dock.hold_height((in_a_column or in_a_strip) and not self._stage.tabifiedDockWidgets(dock))
        for tabs in self._stage.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            tabs.setAccessibleName("Tabbed panels")
            tabs.setDrawBase(False)
        self.settled.emit()

    def _open_menu(self, dock: Dock) -> None:
        """All that dragging does, for the keyboard."""
        menu = QMenu(dock)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for side, area in _SIDES.items():
            if dock.isAreaAllowed(area) and area != self._place(dock):
                menu.addAction(f"Move to the {side}", partial(self._move, dock, area))
        menu.addSeparator()
        for other in self:
            place, together = self._place(other), (dock, *self._stage.tabifiedDockWidgets(dock))
            if place and dock.isAreaAllowed(place) and not other.isHidden() and other not in together:
                menu.addAction(f"Tab with {other.windowTitle()}", partial(self._move, dock, place, other))
        menu.addSeparator()
        menu.addAction("Dock" if dock.isFloating() else "Float", partial(dock.setFloating, not dock.isFloating()))
        menu.addAction("Close", dock.close)
        menu.popup(dock.menu_button.mapToGlobal(dock.menu_button.rect().bottomLeft()))

    def _move(self, dock: Dock, area: Area, onto: Dock | None = None) -> None:
        dock.setFloating(False)
        if onto:
            self._stage.tabifyDockWidget(onto, dock)
        else:
            self._stage.addDockWidget(area, dock)
        self.reveal(dock.name)


def _checksum(state: bytes) -> bytes:
    return zlib.crc32(state).to_bytes(4)
