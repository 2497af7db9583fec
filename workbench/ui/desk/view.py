"""The desk at the cursor, one drawer at a time."""

from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabBar

from workbench.client.lasting import agenda
from workbench.core.commands import ChangeDesk
from workbench.core.desk import Item
from workbench.ui.agenda.times import as_of_now
from workbench.ui.desk.card import EntryCard
from workbench.ui.desk.dialogs import DeleteEntry, EntryDialog
from workbench.ui.desk.entries import Entry, Tab, arranged, tab_of
from workbench.ui.desk.transfer import ExportCalendar, ImportCalendar
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import Reload, in_thread
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.fields import line
from workbench.ui.widgets.layout import column, discard, row
from workbench.ui.widgets.tabbing import tab_after

PAGE, _FEW = 30, 5
_TABS: tuple[Tab, ...] = get_args(Tab)
_NO_MATCH = "Nothing matches. Try fewer words in the filter."
_EMPTY: dict[Tab, str] = {
    "messages": "No messages. What you write below goes to its inbox, and the manager can write to you.",
    "notebook": "No notes. The manager keeps exact facts here, which summaries would lose.",
    "calendar": "No entries. An entry can wake the run at its start.",
    "contacts": "No contacts. Add the people that the run should know of, or let the manager keep them.",
}


class DeskPanel(Panel):
    offered = Signal(bool)
    titled = Signal(str)
    conversing = Signal(bool)  # its messages are in view

    def __init__(self, hub: Hub) -> None:
        super().__init__("Desk")
        self._hub, self._loading = hub, Reload(self, self._load)
        self.cards: dict[str, EntryCard] = {}
        self._most, self._at_end = PAGE, True
        self._asked: object = None
        self.drawers = QTabBar()
        self.drawers.setProperty("kind", "segments")
        self.drawers.setAccessibleName("Drawers of the desk")
        self.drawers.setDrawBase(False)
        for tab in _TABS:
            self.drawers.addTab(tab.capitalize())
        self.drawers.currentChanged.connect(self._turn)
        self.query = line("Filter")
        self.query.setAccessibleName("Filter")
        self.query.setMinimumWidth(50)
        self.query.setMaximumWidth(130)
        self.query.textChanged.connect(self.refresh)
        self.add, self.mark = Button("Add…", self._edit, "link"), Button("Mark as read", self._mark_read, "link")
        self.bring = Button("Import…", partial(self._transfer, ImportCalendar), "link")
        self.export = Button("Export…", partial(self._transfer, ExportCalendar), "link")
        self.earlier, self.more = Button("Show earlier ones", self._show_more), Button("Show more", self._show_more)
        self._cards, self._none = column(gap=6), Blank("file", "", "")
        self._scroller = Scroller(self.earlier, self._cards, self._none, self.more, margins=(12, 2, 12, 10))
        bar = self._scroller.verticalScrollBar()
        bar.valueChanged.connect(lambda value: setattr(self, "_at_end", value == bar.maximum()))
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end) if self._at_end and self.tab == "messages" else None)
        tools = (self.query, self.mark, self.bring, self.export, self.add)
        top = row(self.drawers, None, *tools, gap=6, margins=(10, 7, 12, 5))
        self.setLayout(column(top, self._scroller, gap=0, grow=self._scroller))

    @property
    def tab(self) -> Tab:
        return _TABS[self.drawers.currentIndex()]

    def clear(self) -> None:
        self._loading.cancel()
        self._show([])
        self._none.hide()
        self._scroller.to_top()
        self._most, self._at_end, self._asked = PAGE, True, None
        self.query.clear()

    def present(self, session: RunSession) -> None:
        state, unread, tab = session.state, session.summary.unread, self.tab
        if session.present.state.is_long_lived:
            self.offered.emit(True)
        self.titled.emit(f"Desk ({unread:,})" if unread else "Desk")
        if not self.isVisible():
            return
        items, writable = self._items(session), session.live and not state.ended
        self.drawers.setTabText(0, f"Messages ({unread:,})" if unread else "Messages")
        self.query.setVisible(len(items) > _FEW or bool(self.query.text()))
        self.mark.setVisible(tab == "messages" and session.live and unread > 0)
        self.add.setVisible(tab != "messages" and writable)
        self.bring.setVisible(tab == "calendar" and writable)
        self.export.setVisible(tab == "calendar" and bool(items))
        moment = session.seq if tab == "calendar" else None  # its next times move on
        if (asked := (items, self.query.text(), self._most, writable, moment)) != self._asked:
            self._asked = asked
            self._loading.request()

    def showEvent(self, event: QShowEvent) -> None:
        self._asked = None
        self.refresh()
        self.conversing.emit(self.tab == "messages")

    def hideEvent(self, event: QHideEvent) -> None:
        self.conversing.emit(False)

    def _items(self, session: RunSession) -> list[Item]:
        return [item for item in session.state.desk.values() if tab_of(item) == self.tab]

    async def _load(self) -> None:
        if session := self.session:
            now, query = as_of_now(session), self.query.text()
            entries = await in_thread(arranged, self.tab, self._items(session), query, now.at, now.config.zone)
            self._show(entries)
            title, _, text = (_NO_MATCH if query else _EMPTY[self.tab]).partition(". ")
            self._none.say(title, text)
            self._none.setVisible(not entries)
            for card in self.cards.values():
                card.set_editable(session.live and not session.state.ended)

    def _show(self, entries: list[Entry]) -> None:
        talk = self.tab == "messages"
        shown = {entry.item.key: entry for entry in entries[: self._most][:: -1 if talk else 1]}
        for key in [key for key, card in self.cards.items() if card.entry != shown.get(key)]:
            self._cards.removeWidget(self.cards[key])
            discard(self.cards.pop(key))
        for place, (key, entry) in enumerate(shown.items()):
            card = self.cards[key] = self.cards.get(key) or EntryCard(entry, self._edit, self._delete)
            if self._cards.indexOf(card) != place:
                self._cards.removeWidget(card)
                self._cards.insertWidget(place, card)
        tab_after(self.earlier, self._cards)
        self.earlier.setVisible(talk and len(entries) > self._most)
        self.more.setVisible(not talk and len(entries) > self._most)

    def _turn(self) -> None:
        self.clear()
        self.refresh()
        self.conversing.emit(self.isVisible() and self.tab == "messages")

    def _show_more(self) -> None:
        self._most += PAGE
        self.refresh()

    def _edit(self, item: Item | None = None) -> None:
        if self.session and (tab := self.tab) != "messages":
            EntryDialog(self._hub, self, self.session, tab, item).open()

    def _delete(self, item: Item) -> None:
        if self.session:
            DeleteEntry(self._hub, self, self.session, item).open()

    def _transfer(self, dialog: type[ImportCalendar | ExportCalendar]) -> None:
        if self.session:
            dialog(self._hub, self, self.session).open()

    def _mark_read(self) -> None:
        if self.session:
            unread = tuple(item.id for item in self._items(self.session) if item.drawer == "outbox" and not item.read)
            self._hub.steer(partial(agenda.send, command=ChangeDesk(mark_read=unread)))
