"""MCP files and plugins for this run."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.extensions.loading import Plugin
from workbench.tools.mcp.sources import pinned
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_file
from workbench.ui.widgets.fields import LABEL_WIDTH, Field, lines, tick
from workbench.ui.widgets.layout import boxed, column, empty, row
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Elided, Label

_FILES = "One a line, in the format of .mcp.json. Their servers start outside the sandbox, beside those in Settings."


class Equipment(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._add = Button("Add…", self._browse)
        browse = boxed(column(self._add, None))
        self.files = Field("MCP files", lines("Such as: ~/servers.json", 2, mono=True), browse, hint=_FILES)
        self.ticks: dict[str, QCheckBox] = {}
        self._usual: dict[str, bool] = {}
        self._projects: dict[str, bool] = {}
        self._plugins, name = column(gap=4), Label("Plugins")
        name.setFixedWidth(LABEL_WIDTH)
        name.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.files, row(name, self._plugins, grow=self._plugins), gap=10))

    def offer(self, plugins: Sequence[Plugin]) -> None:
        """What was ticked stays."""
        chosen = self.plugins()
        empty(self._plugins)
        self._usual = {plugin.name: plugin.enabled for plugin in plugins if plugin.source}
        self.ticks = {name: tick(name) for name in self._usual}
        for plugin in plugins:
            if box := self.ticks.get(plugin.name):
                box.setChecked(chosen.get(plugin.name, plugin.enabled))
                box.setMinimumWidth(100)
                about = Elided(plugin.problem or plugin.about, "bad" if plugin.problem else "quiet", SMALL)
                self._plugins.addLayout(row(box, about, grow=about))
        tab_after(self._add, self._plugins)

    def prefer(self, projects: dict[str, bool]) -> None:
        """What the project's file turns on or off."""
        for name, box in self.ticks.items():
            if projects.get(name) != self._projects.get(name):
                box.setChecked(projects.get(name, self._usual[name]))
        self._projects = projects

    def plugins(self) -> dict[str, bool]:
        """Only where the run differs from the settings."""
        chosen = self._projects | {name: box.isChecked() for name, box in self.ticks.items()}
        return {name: on for name, on in chosen.items() if on != self._usual.get(name)}

    def mcp_files(self) -> list[str]:
        return self.files.each(lambda path: pinned(path).path)

    def _browse(self) -> None:
        def add(path: str) -> None:
            self.files.write("\n".join([*self.files.lines(), path]))

        choose_file(self, "Choose a file of MCP servers", add)
