"""The main window: it ties the actions to the panels and the dialogs."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QByteArray, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from workbench.client import Run, Workbench
from workbench.core.config import ModelChoice
from workbench.core.text import one_line
from workbench.ui.actions import Actions
from workbench.ui.exchange.controls import Exchange
from workbench.ui.frame.confirm import ConfirmDelete, ConfirmStop
from workbench.ui.frame.panes import Panes
from workbench.ui.frame.status import Status
from workbench.ui.frame.toolbar import Toolbar
from workbench.ui.hub import Hub
from workbench.ui.icons import icon
from workbench.ui.inbox.tray import Tray
from workbench.ui.looks import needs_you
from workbench.ui.memory.button import MemoryButton
from workbench.ui.preferences import Appearance
from workbench.ui.session import RunSession
from workbench.ui.style import apply_style
from workbench.ui.theme import choose_dark

if TYPE_CHECKING:
    from workbench.ui.inbox.view import Inbox
    from workbench.ui.new_run.dialog import NewRunDialog
    from workbench.ui.settings.dialog import SettingsDialog

NAME = "Horizon Workbench"


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.hub = hub = Hub(workbench, self)
        self.book = Actions(self, hub)
        self._set_appearance(hub.preferences.appearance)
        self.toolbar, self.panes, self.status = Toolbar(hub, self.book), Panes(hub, self.book), Status()
        self.addToolBar(self.toolbar)
        self.setCentralWidget(self.panes)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.memory = MemoryButton(hub, self)
        self.statusBar().addPermanentWidget(self.memory)
        self.setWindowIcon(icon("app"))
        self.tray = Tray(hub, self, self.open_inbox)
        self.exchange = Exchange(self, hub, self.book)
        self._bind()
        assert not self.book.unbound, self.book.unbound
        self._restore()
        self._show_frame(None)
        hub.session_changed.connect(self._show)
        hub.runs_changed.connect(self.book.refresh)
        self.panes.settings_wanted.connect(self.open_settings)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def begin(self, run_id: str | None = None, *, demo: bool = False) -> None:
        """Opens that run, the demo, or the run that was open last."""
        last = self.hub.preferences.run
        if run_id or (last and not demo and self.hub.workbench.home.log(last).parent.exists()):
            self.hub.open(run_id or last or "")
            return
        self._show(None)
        if demo:
            self._start_demo()

    @cached_property
    def new_run(self) -> "NewRunDialog":
        """Kept until its run starts, so that closing it loses nothing that was typed."""
        from workbench.ui.new_run.dialog import NewRunDialog

        dialog = NewRunDialog(self.hub, self)
        dialog.accepted.connect(self._forget_form)
        return dialog

    @cached_property
    def inbox(self) -> "Inbox":
        from workbench.ui.inbox.view import Inbox

        return Inbox(self.hub, self)

    def open_inbox(self) -> None:
        self.inbox.show()
        self.inbox.raise_()
        self.inbox.activateWindow()

    def open_settings(self, model: ModelChoice | None = None) -> "SettingsDialog":
        from workbench.ui.settings.dialog import SettingsDialog

        dialog = SettingsDialog(self.hub, self, *((model.provider, model.base_url) if model else ()))
        dialog.open()
        return dialog

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences = self.hub.preferences
        preferences.geometry = bytes(self.saveGeometry().data()).hex()
        self.panes.remember()
        for dock in self.panes.docks:  # a floating one is a window of its own
            dock.hide()
        self.tray.close()
        self.hub.close()
        self.closed.emit()

    def _bind(self) -> None:
        hub, panes, copy = self.hub, self.panes, QGuiApplication.clipboard().setText
        self.book.bind(
            {
                "new_run": lambda: self.new_run.open(),
                "demo": self._start_demo,
                "settings": self.open_settings,
                "simulate": self._open_simulation,
                "doctor": self._open_doctor,
                "close": self.close,
                "reset_layout": panes.docks.reset,
                "continue": partial(hub.steer, Run.resume),
                "pause": partial(hub.steer, Run.pause),
                "stop": self._confirm_stop,
                "gate": lambda: panes.page.gates.stack.take_focus(),
                "message": lambda: panes.page.message.editor.setFocus(),
                "controls": self._open_controls,
                "needs_you": self.open_inbox,
                "memory": self.memory.open,
                "next_waiting": self._open_next_waiting,
                "delete": self._confirm_delete,
                "copy_id": lambda: hub.session and copy(hub.session.run.id),
                "copy_folder": lambda: hub.session and copy(hub.session.summary.workspace),
                "verdicts": partial(panes.inspector.setCurrentWidget, panes.verdicts),
                "facts": partial(panes.inspector.setCurrentWidget, panes.facts),
                **{name: partial(self._show_tab, name) for name in ("transcript", "desk", "changes", "result")},
                **{name: partial(self._set_appearance, name) for name in get_args(Appearance)},
            }
        )

    def _restore(self) -> None:
        preferences, room = self.hub.preferences, self.screen().availableSize()
        if not self.restoreGeometry(QByteArray(bytes.fromhex(preferences.geometry))):
            self.resize(min(1440, room.width()), min(900, room.height()))
        self.panes.docks.restore(preferences)

    def _show(self, session: RunSession | None) -> None:
        self.panes.set_session(session)
        self._show_frame(session)

    def _show_frame(self, session: RunSession | None) -> None:
        self.toolbar.gauges.set_session(session)
        self.status.set_session(session)
        title = NAME
        if session:
            session.changed.connect(self.book.refresh)
            title = f"{one_line(session.summary.title, 60)}{' (scripted)' * session.summary.scripted} – {NAME}"
        self.setWindowTitle(title.replace("[*]", "[*][*]"))  # alone, it is Qt's mark for unsaved changes
        self.book.refresh()

    def _forget_form(self) -> None:
        """The next run must not inherit a folded-away choice, such as no sandbox."""
        self.new_run.deleteLater()
        del self.new_run

    def _show_tab(self, name: str) -> None:
        self.panes.page.show_tab(name)

    def _open_simulation(self) -> None:
        from workbench.ui.simulation.dialog import SimulationDialog

        SimulationDialog(self.hub, self).show()

    def _start_demo(self) -> None:
        self.panes.welcome.set_starting(True)
        self.hub.start_demo(partial(self.panes.welcome.set_starting, False))

    def _confirm_stop(self) -> None:
        if session := self.hub.session:
            ConfirmStop(session.summary, partial(self.hub.attempt, session.run.stop), self).open()

    def _confirm_delete(self) -> None:
        if summary := next((run for run in self.hub.runs if run.id == self.hub.selected), None):
            ConfirmDelete(summary, partial(self.hub.delete, summary.id), self).open()

    def _open_controls(self) -> None:
        from workbench.ui.controls.dialog import ControlsDialog

        if session := self.hub.session:
            ControlsDialog(self.hub, session, self).open()

    def _open_doctor(self) -> None:
        from workbench.ui.doctor.dialog import DoctorDialog

        DoctorDialog(self.hub, self).open()

    def _open_next_waiting(self) -> None:
        if waiting := [run.id for run in self.hub.runs if needs_you(run)]:
            place = waiting.index(self.hub.selected) + 1 if self.hub.selected in waiting else 0
            self.hub.open(waiting[place % len(waiting)])

    def _set_appearance(self, appearance: Appearance) -> None:
        self.hub.preferences.appearance = appearance
        for name in get_args(Appearance):
            self.book[name].setChecked(name == appearance)
        choose_dark(None if appearance == "system" else appearance == "dark")
        apply_style()

    def _follow_system(self) -> None:
        apply_style()
