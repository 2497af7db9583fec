"""Binds forks, and all that is built on them, to the window."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QMenu

from workbench.client import Run
from workbench.core import events as e
from workbench.core.text import count
from workbench.ui.actions import Actions
from workbench.ui.frame.notices import Notice
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE
from workbench.ui.tries.referee import Referee
from workbench.ui.widgets.buttons import Button

if TYPE_CHECKING:
    from workbench.client.forks.transfers import Kind, Transfer
    from workbench.ui.frame.panes import Panes
    from workbench.ui.run_page.view import RunPage

_DONE = {"rewind": "Rewound", "apply": "Applied", "undo": "Undone"}


class Forking:
    def __init__(self, panes: "Panes", hub: Hub, actions: Actions) -> None:
        self._panes, self._hub = panes, hub
        self._undo = Button("Undo…", actions["undo_transfer"].trigger)
        self.receipt = Notice("What was changed", "good", self._undo)
        self.referee = Referee(hub, panes)
        self._receipt_for: str | None = None
        hub.session_changed.connect(self._drop_receipt)
        actions.bind(
            {
                "fork": self._fork_here,
                "rewind": partial(self._transfer, "rewind"),
                "apply": partial(self._transfer, "apply"),
                "undo_transfer": partial(self._transfer, "undo"),
                "best_of": self._best_of,
                "replay": self._replay,
                "compare": lambda: panes.page.show_tab("compare"),
                "bisect": self._bisect,
            }
        )

    def attach(self, page: "RunPage") -> None:
        page.transcript.menu_opening.connect(self._extend_menu)
        for source in (page.transcript, page.compare, page.bisect):
            source.fork_wanted.connect(self.fork)

    def fork(self, run: Run, at: int) -> None:
        from workbench.ui.forks.dialog import ForkDialog

        self._open(lambda: ForkDialog(self._hub, run, at, self._panes))

    def _fork_here(self) -> None:
        if session := self._hub.session:
            self.fork(session.run, session.seq)

    def _open(self, make: Callable[[], QDialog]) -> None:
        try:
            make().open()
        except MENDABLE as error:
            self._hub.problem.emit(str(error))

    def _transfer(self, kind: "Kind", at: int = 0) -> None:
        from workbench.ui.forks.transfer import TransferDialog

        if session := self._hub.session:
            done = partial(self._transferred, session.run.id)
            TransferDialog(self._hub, session.run, kind, at or session.seq, done, self._panes).open()

    def _transferred(self, run_id: str, transfer: "Transfer") -> None:
        from workbench.ui.forks.transfer import conflict_words

        changed = f"{count(len(transfer.changes), 'file')} changed in {PurePath(transfer.folder).name}"
        self.receipt.say(f"{_DONE[transfer.kind]}: {changed}. {conflict_words(transfer)}".strip())
        self._undo.setVisible(transfer.kind != "undo" and bool(transfer.changes))
        self._receipt_for = transfer.run or run_id
        self._hub.open(self._receipt_for)

    def _drop_receipt(self) -> None:
        if self._hub.selected != self._receipt_for:  # its Undo would be another run's
            self.receipt.hide()

    def _best_of(self, number: int | None = None) -> None:
        from workbench.ui.tries.dialog import BestOfDialog

        if session := self._hub.session:
            run, wanted = session.run, number or session.state.round
            self._open(lambda: BestOfDialog(self._hub, run, wanted, self._tries_started, self._panes))

    def _tries_started(self, parent: str, member: str, automatic: bool) -> None:
        if automatic:
            self.referee.watch(member)
        if self._hub.selected == parent:
            self._panes.page.show_tab("tries")

    def _replay(self) -> None:
        from workbench.ui.bisect.replay import ReplayDialog

        if session := self._hub.session:
            ReplayDialog(session, self._panes).open()

    def _bisect(self, check: str = "") -> None:
        self._panes.page.show_tab("bisect")
        self._panes.page.bisect.begin(check)

    def _extend_menu(self, menu: QMenu, seq: int) -> None:
        session, record = self._hub.session, self._panes.page.transcript.record(seq)
        if not session or not record or session.present.state.foreign_record:
            return
        menu.addSeparator()
        menu.addAction("Fork from here…", partial(self.fork, session.run, seq))
        if isinstance(record.event, e.ToolFinished):
            menu.addAction("Fork from just before this call…", partial(self.fork, session.run, seq - 1))
        if isinstance(record.event, e.ContractAssigned):
            menu.addAction("Best of N for this contract…", partial(self._best_of, record.round))
        if isinstance(record.event, e.CheckFinished):
            menu.addAction("Bisect this check…", partial(self._bisect, record.event.check))
        menu.addAction("Rewind the folder to here…", partial(self._transfer, "rewind", seq))
