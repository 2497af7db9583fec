"""The main window: it ties the actions to the panels and the dialogs.

What this file imports at its top delays the first paint, so none of that may import the client or pydantic.
"""

import os
from functools import cached_property, partial
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from workbench.core.text import one_line
from workbench.store.home import Home
from workbench.ui.actions import Actions
from workbench.ui.frame.stage import Stage
from workbench.ui.frame.tabbing import next_stop
from workbench.ui.frame.toolbar import Toolbar
from workbench.ui.icons import icon
from workbench.ui.preferences import Appearance, Preferences
from workbench.ui.style import apply_style
from workbench.ui.theme import choose_dark
from workbench.ui.widgets.windows import bring_forward

if TYPE_CHECKING:
    from workbench.client import Workbench
    from workbench.core.config import ModelChoice
    from workbench.ui.crashes.watch import Watch
    from workbench.ui.inbox.view import Inbox
    from workbench.ui.new_run.dialog import NewRunDialog
    from workbench.ui.session import RunSession
    from workbench.ui.settings.dialog import SettingsDialog

NAME = "Horizon Workbench"
_TITLE_BAR = 32  # the desktop's, whose height is not known before the window shows


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, workbench: "Workbench | None" = None) -> None:
        """Without a workbench it is only the frame, until `furnish` is called."""
        super().__init__()
        home = workbench.home if workbench else Home.default()
        self._preferences = preferences = Preferences.load(home)
        self.last_run = last if (last := preferences.run) and os.path.exists(home.log(last).parent) else None
        self.painted, self.book = False, Actions(self)
        self._set_appearance(preferences.appearance)
        self.toolbar, self.stage = Toolbar(self.book), Stage(self.book, self)
        self.addToolBar(self.toolbar)
        self.setCentralWidget(self.stage)
        self.statusBar().setSizeGripEnabled(False)
        self.setWindowTitle(NAME)
        self.book.refresh()
        self._restore()
        if workbench:
            self.furnish(workbench)

    def furnish(self, workbench: "Workbench") -> None:
        from workbench.ui.exchange.controls import Exchange
        from workbench.ui.frame.focus import Circuit
        from workbench.ui.frame.panes import Panes
        from workbench.ui.frame.status import Status
        from workbench.ui.hub import Hub
        from workbench.ui.inbox.tray import Tray
        from workbench.ui.memory.button import MemoryButton

        self.hub = self.book.hub = hub = Hub(workbench, self)
        self._preferences = hub.preferences
        self.toolbar.furnish(hub)
        self.panes, self.status, self.memory = Panes(hub, self.book, self.stage), Status(), MemoryButton(hub, self)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.memory)
        self.setWindowIcon(icon("app"))
        self.tray = Tray(hub, self, self.open_inbox)
        self.exchange = Exchange(self, hub, self.book)
        self.circuit = Circuit(self, self.book, self.panes.circuit)
        self._bind()
        assert not self.book.unbound, self.book.unbound
        self._show_frame(None)
        hub.session_changed.connect(self._show)
        hub.runs_changed.connect(self.book.refresh)
        self.panes.settings_wanted.connect(self.open_settings)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def begin(self, run_id: str | None = None, *, demo: bool = False) -> None:
        """Opens that run, the demo, or the run that was open last."""
        if run_id := run_id or (None if demo else self.last_run):
            self.hub.open(run_id)
            return
        self._show(None)
        if demo:
            self._start_demo()

    def grant(self, run_id: str) -> None:
        """What a later launch asked for: that run, or else the demo."""
        if run_id:
            self.hub.open(run_id)
        else:
            self._start_demo()

    def come_forward(self, token: str = "") -> None:
        if token:
            os.environ["XDG_ACTIVATION_TOKEN"] = token  # Qt spends it on the next activation
        bring_forward(self)
        if modal := QApplication.activeModalWidget():
            modal.activateWindow()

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

    @cached_property
    def crashes(self) -> "Watch":
        from workbench.ui.crashes.watch import Watch

        return Watch(self)

    def open_inbox(self) -> None:
        bring_forward(self.inbox)

    def open_settings(self, model: "ModelChoice | None" = None) -> "SettingsDialog":
        from workbench.ui.settings.dialog import SettingsDialog

        dialog = SettingsDialog(self.hub, self, *((model.provider, model.base_url) if model else ()))
        dialog.open()
        return dialog

    def focusNextPrevChild(self, forward: bool) -> bool:
        if hasattr(self, "panes") and (focus := self.focusWidget()):
            panels = [self.toolbar, *self.panes.circuit(), self.stage, self.statusBar()]
            if stop := next_stop(focus, panels, forward=forward):
                self.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
                stop.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
                return True
        return super().focusNextPrevChild(forward)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted = True

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.book.hub is None:
            return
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
                "palette": self._open_palette,
                "shortcuts": self._open_shortcuts,
                "logs": lambda: self.crashes.show_present(),
                "about": self._open_about,
                "continue": partial(hub.steer, lambda run: run.resume()),
                "pause": partial(hub.steer, lambda run: run.pause()),
                "stop": self._confirm_stop,
                "gate": lambda: panes.page.gates.stack.take_focus(),
                "message": lambda: panes.page.message.editor.setFocus(),
                "away": lambda: panes.page.presence.recall(),
                "controls": self._open_controls,
                "needs_you": self.open_inbox,
                "memory": self.memory.open,
                "next_waiting": self._open_next_waiting,
                "delete": self._confirm_delete,
                "relocate": self._open_relocate,
                "copy_id": lambda: hub.session and copy(hub.session.run.id),
                "copy_folder": lambda: hub.session and copy(hub.session.summary.workspace),
                "verdicts": partial(panes.inspector.setCurrentWidget, panes.verdicts),
                "facts": partial(panes.inspector.setCurrentWidget, panes.facts),
                **{name: partial(self._show_tab, name) for name in ("transcript", "desk", "changes", "result")},
                **{name: partial(self._set_appearance, name) for name in get_args(Appearance)},
            }
        )

    def _restore(self) -> None:
        preferences, room = self._preferences, self.screen().availableSize()
        if not self.restoreGeometry(QByteArray(bytes.fromhex(preferences.geometry))):
            self.resize(min(1440, room.width()), min(900, room.height() - _TITLE_BAR))
        self.stage.docks.restore(preferences)

    def _show(self, session: "RunSession | None") -> None:
        self.panes.set_session(session)
        self._show_frame(session)

    def _show_frame(self, session: "RunSession | None") -> None:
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
        from workbench.ui.frame.confirm import ConfirmStop

        if session := self.hub.session:
            ConfirmStop(session.summary, partial(self.hub.attempt, session.run.stop), self).open()

    def _confirm_delete(self) -> None:
        from workbench.ui.frame.confirm import ConfirmDelete

        if summary := self.hub.roster.get(self.hub.selected):
            ConfirmDelete(summary, partial(self.hub.delete, summary.id), self).open()

    def _open_relocate(self) -> None:
        from workbench.ui.runs.relocate import RelocateDialog

        if session := self.hub.session:
            RelocateDialog(self.hub, session, self).open()

    def _open_controls(self) -> None:
        from workbench.ui.controls.dialog import ControlsDialog

        if session := self.hub.session:
            ControlsDialog(self.hub, session, self).open()

    def _open_doctor(self) -> None:
        from workbench.ui.doctor.dialog import DoctorDialog

        DoctorDialog(self.hub, self).open()

    def _open_palette(self) -> None:
        from workbench.ui.palette.offers import Offers
        from workbench.ui.palette.view import Palette

        Palette(self.hub, Offers(self.hub, self.book, self.panes), self).show()

    def _open_shortcuts(self) -> None:
        from workbench.ui.palette.help import Shortcuts

        Shortcuts(self.book, self).open()

    def _open_about(self) -> None:
        from workbench.ui.about import About

        About(self.hub.workbench.home, self).open()

    def _open_next_waiting(self) -> None:
        if waiting := [run.id for run in self.hub.roster.waiting]:
            place = waiting.index(self.hub.selected) + 1 if self.hub.selected in waiting else 0
            self.hub.open(waiting[place % len(waiting)])

    def _set_appearance(self, appearance: Appearance) -> None:
        self._preferences.appearance = appearance
        for name in get_args(Appearance):
            self.book[name].setChecked(name == appearance)
        choose_dark(None if appearance == "system" else appearance == "dark")
        apply_style()

    def _follow_system(self) -> None:
        apply_style()
