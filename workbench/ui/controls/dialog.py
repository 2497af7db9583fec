"""Changes a run's controls in mid-run. Only what the person changed here is sent."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from workbench.core.commands import Caps, Configure
from workbench.ui.abilities import SOFT_CAP
from workbench.ui.controls.caps import CapFields
from workbench.ui.controls.fields import AutonomyField, Oversight
from workbench.ui.controls.rules import RulesPage
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.fields import WrongField
from workbench.ui.widgets.layout import column, row, rule
from workbench.ui.widgets.text import Prose

_CAPS = "The run waits for you before it could pass one of these."
_MARGINS = (20, 16, 20, 8)


class ControlsDialog(QDialog):
    def __init__(self, hub: Hub, session: RunSession, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The run's controls")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._hub, self._run, self._config, self._tasks = hub, session.run, session.state.config, Tasks(self)
        self.autonomy, self.oversight = AutonomyField(), Oversight()
        self.autonomy.choice.show_level(self._config.autonomy)
        self.autonomy.choice.fit_to(self._config)
        if self.autonomy.choice.refused:
            self.autonomy.hint.say(self.autonomy.choice.refused)
        self.oversight.write(self._config)
        self.caps, self.rules, self.tabs = CapFields(session.state), RulesPage(hub, session.run), QTabWidget()
        self.tabs.addTab(Scroller(self.autonomy, self.oversight, gap=14, margins=_MARGINS), "Oversight")
        self.tabs.addTab(self.rules, "Rules")
        about = Prose(SOFT_CAP if self._config.soft_caps else _CAPS, "quiet")
        self.tabs.addTab(Scroller(about, self.caps, gap=14, margins=_MARGINS), "Caps")
        self.error = Prose("", "bad", most_lines=4)
        self.apply = Button("Apply", lambda: self._tasks.spawn(self._apply()), "primary")
        footer = column(self.error, row(None, Button("Close", self.reject), self.apply), margins=(20, 12, 20, 12))
        self.setLayout(column(self.tabs, rule(), footer, gap=0, margins=(0, 4, 0, 0), grow=self.tabs))
        self.resize(680, 420)

    def _command(self) -> Configure:
        config, oversight, level = self._config, self.oversight, self.autonomy.choice.level
        reviews, away, protect = oversight.reviews(), oversight.away_seconds(), oversight.globs(config.workspace)
        return Configure(
            autonomy=None if level == config.autonomy else level,
            reviews=None if set(reviews) == set(config.reviews) else reviews,
            away_seconds=None if away == config.away_seconds else away or 0,
            protect=None if protect == config.protect else protect,
            caps=self.caps.changed(),
        )

    async def _apply(self) -> None:
        self.error.say("")
        self.apply.setEnabled(False)
        try:
            command = self._command()
            if await self.rules.save():
                await self._hub.call(lambda: self._send(command))
                self.accept()
            else:
                self.tabs.setCurrentWidget(self.rules)
        except WrongField as wrong:
            self.tabs.setCurrentIndex(2 if self.caps.isAncestorOf(wrong.field) else 0)
            wrong.field.setFocus()
        except MENDABLE as error:
            self.error.say(str(error))
        self.apply.setEnabled(True)

    def _send(self, command: Configure) -> None:
        if command != Configure():
            self._run.send(command)
        if command.caps != Caps() and self._run.summary().reason == "budget":
            self._run.resume()
