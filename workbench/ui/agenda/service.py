"""The service that wakes the sleepers: whether it runs, start at login, and its webhook."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.client.processes import background, webhook
from workbench.core.text import count
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Reload, Tasks
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import SMALL, Elided, Prose

_LOOK_MILLISECONDS = 3000
_USE = "POST the event's text to it, with the header “Authorization: Bearer TOKEN”."


class ServiceStrip(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._tasks, self._looking = hub, Tasks(self), Reload(self, self._look)
        self._changes = 0  # odd while one is under way
        self._base, self._run_id = "", "RUN"
        workbench = hub.workbench
        self.state, self.address = Elided("", "quiet", SMALL), Elided("", scale=SMALL)
        self.start = Button("Start it", lambda: self._change(partial(background.start, workbench)), "link")
        self.login = tick("Start at login", "Sleepers then wake after a restart, without this window.")
        self.hook = tick("Wake webhook", "Programs on this machine that have the token can send any run an event.")
        self.login.clicked.connect(lambda on: self._change(partial(background.set_start_at_login, workbench, on)))
        self.hook.clicked.connect(
            lambda on: self._change(lambda: webhook.turn_on(workbench) if on else webhook.turn_off(workbench))
        )
        links = (
            Button("Copy the address", lambda: QGuiApplication.clipboard().setText(self.address.text()), "link"),
            Button("Copy the token", lambda: self._tasks.spawn(self._copy_token()), "link"),
            Button("New token…", lambda: NewToken(hub, self).open(), "link"),
        )
        self.error, self._problems = Prose("", "bad", most_lines=3), Prose("", "attention", most_lines=3)
        use = Prose(_USE, "quiet", ui_font(SMALL))
        self._listening = boxed(column(row(self.address, *links, grow=self.address), use, gap=2))
        top = row(self.state, self.start, None, self.login, self.hook, gap=14)
        self.setLayout(column(top, self._listening, self._problems, self.error, gap=6, margins=(14, 9, 14, 10)))
        self.start.hide()
        self._listening.hide()
        self._ticker = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._ticker.timeout.connect(self._looking.request)

    def address_of(self, run_id: str | None) -> None:
        self._run_id = run_id or "RUN"
        self.address.setText(self._base + self._run_id)

    def showEvent(self, event: QShowEvent) -> None:
        self._looking.request()
        self._ticker.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ticker.stop()

    async def _look(self) -> None:
        workbench, changes = self._hub.workbench, self._changes
        try:
            status, on = await self._hub.call(lambda: (background.status(workbench), webhook.is_on(workbench)))
        except MENDABLE as error:
            self._problems.say(str(error))
            return
        if changes != self._changes or changes % 2:
            return
        missed = not status.pid and bool(status.sleepers or status.pending_events or on)
        waiting = f", with {count(status.pending_events, 'event')} to deliver" if status.pending_events else ""
        if missed:
            self.state.say("The service is not running, so nobody wakes.", "attention")
        else:
            self.state.say(
                f"The service is running{waiting}." if status.pid else "The service is not needed now.", "quiet"
            )
        self.start.setVisible(missed)
        self.login.setChecked(status.at_login)
        self.hook.setChecked(on)
        self._base = status.webhook or ""
        self.address_of(self._run_id)
        self._listening.setVisible(bool(status.webhook))
        self._problems.say("\n".join(status.problems))

    def _change(self, call: Callable[[], object]) -> None:
        def done(problem: str) -> None:
            self._changes += 1
            self.setEnabled(True)
            self.error.say(problem)
            self._looking.request()

        self._changes += 1
        self.setEnabled(False)
        self._hub.attempt(call, done)

    async def _copy_token(self) -> None:
        try:
            QGuiApplication.clipboard().setText(await self._hub.call(webhook.token, self._hub.workbench))
        except MENDABLE as error:
            self.error.say(str(error))


class NewToken(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(hub, parent, "Replace the webhook's token", "Replace it", "danger")
        self.arrange(Prose("Every program that sends the old token is refused from then on."))

    def prepare(self) -> Call:
        return partial(webhook.rotate_token, self.hub.workbench)
