"""Browses and searches the memory across runs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStackedWidget

from workbench.client.lasting.memory import Memories
from workbench.core.text import count
from workbench.memory.finding import Found
from workbench.memory.items import LIVE, USER, Item, Status
from workbench.ui.hub import Hub
from workbench.ui.memory.detail import Detail, Shown, read_shown
from workbench.ui.memory.dialogs import ImportDialog, ItemDialog
from workbench.ui.memory.words import row_of, scope_words
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.theme import ui_font
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_new_file
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.fields import Choice, line, tick
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.rows import ROW, dress
from workbench.ui.widgets.text import SMALL, Prose

_STATUSES: dict[str, tuple[Status, ...]] = {
    "Current": LIVE,
    "Proposed": ("proposed",),
    "Approved": ("approved",),
    "No longer used": ("rejected", "retracted", "superseded"),
}
_KINDS = {"Any kind": None, "Facts": "fact", "Lessons": "lesson", "Skills": "skill"}
_EMPTY = "When a run ends or sleeps, it proposes what it learned. Later runs are told of what you approve."
_AUTOMATIC = "Later proposals in the chosen scope reach runs without you. A contradiction still waits."


class Library(QFrame):
    counted = Signal(int)  # the proposals that wait

    def __init__(self, hub: Hub, memories: Memories, go: Callable[[str, int], None]) -> None:
        super().__init__()
        self._hub, self._memories = hub, memories
        self.items: list[Item] = []
        self._seen: object = None
        self.words, self.scope = line("Search the memory"), Choice(["Every scope"])
        self.status, self.kind, self.list = Choice(_STATUSES), Choice(_KINDS), QListWidget()
        self.automatic = tick("Approve automatically in this scope", _AUTOMATIC)
        self.note, self.outcome = Prose("", "quiet", ui_font(SMALL)), Prose("", "quiet", ui_font(SMALL), most_lines=3)
        self.detail = Detail(hub, memories, self._change, self._edit, go)
        self._listing, self._reading = Reload(self, self._list), Reload(self, self._read)
        self._ticker = QTimer(self, interval=1000)
        self._lay_out()
        self._ticker.timeout.connect(self._listing.request)
        for changed in (self.words.textChanged, *(c.activated for c in (self.scope, self.status, self.kind))):
            changed.connect(lambda _: self._listing.request())
        self.list.currentRowChanged.connect(lambda _: self._reading.request())
        self.automatic.clicked.connect(lambda on: self._change(partial(memories.set_automatic, self._scopes[0], on)))

    def showEvent(self, event: QShowEvent) -> None:
        self._seen = None  # a run may have been deleted
        self._listing.request()
        self._ticker.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ticker.stop()

    @property
    def _scopes(self) -> list[str]:
        return [self.scope.currentData()] if self.scope.currentIndex() else []

    @property
    def _chosen(self) -> Item | None:
        return self.items[place] if 0 <= (place := self.list.currentRow()) < len(self.items) else None

    def _lay_out(self) -> None:
        self.setAccessibleName("Memory across runs")
        fields = (self.words, self.scope, self.status, self.kind)
        for field, name in zip(fields, ("Search for", "Scope", "Status", "Kind"), strict=True):
            field.setAccessibleName(name)
        self.scope.setMinimumWidth(280)
        self.scope.view().setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.status.setMinimumWidth(135)
        self.automatic.setEnabled(False)
        dress(self.list, "Items", 2)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        top = row(*fields, Button("Add…", self._edit, "primary"), margins=(12, 10, 12, 10), grow=self.words)
        left = boxed(column(row(self.note, margins=(12, 8, 12, 2)), self.list, gap=2, grow=self.list))
        middle = split(Qt.Orientation.Horizontal, left, self.detail, sizes=[400, 700], grow=self.detail)
        self._middle = QStackedWidget()
        self._middle.addWidget(middle)
        self._middle.addWidget(
            Blank("thinking", "Nothing is remembered yet", _EMPTY, Button("Add an item…", self._edit))
        )
        files = Button("Import…", self._import), Button("Export…", self._export)
        words = row(self.outcome, grow=self.outcome)
        words.addStretch(0)
        bottom = row(self.automatic, words, *files, gap=12, margins=(12, 8, 12, 8), grow=words)
        self.setLayout(column(top, rule(), self._middle, rule(), bottom, gap=0, grow=self._middle))

    async def _list(self) -> None:
        memories, words, scopes = self._memories, self.words.text().strip(), self._scopes
        statuses, kind = _STATUSES[self.status.currentText()], _KINDS[self.kind.currentText()]
        try:
            waiting, stamp, automatic = await in_thread(
                lambda: (memories.waiting(), memories.stamp(), memories.automatic())
            )
            if (seen := (stamp, words, scopes, statuses, kind, len(self._hub.runs))) == self._seen:
                return
            known = await in_thread(memories.scopes)
            found = await in_thread(
                lambda: memories.search(words, scopes, statuses) if words else Found(memories.items(scopes, statuses))
            )
        except MENDABLE as error:
            self.note.say(str(error), "bad")
            self._middle.setCurrentIndex(0)
            return
        self._seen = seen
        self.counted.emit(waiting)
        for scope in dict.fromkeys((USER, *self._open_project(), *known, *automatic)):
            if self.scope.findData(scope) < 0:
                self.scope.addItem(scope_words(scope), scope)
        self.automatic.setEnabled(bool(scopes))
        self.automatic.setChecked(bool(scopes) and scopes[0] in automatic)
        where = f"on in {count(len(automatic), 'scope')}" if automatic else "off"
        overall = f"Automatic approval is {where}. Choose a scope above to change that."
        self.automatic.setText("Approve automatically in this scope" if scopes else overall)
        self._fill([item for item in found.items if kind in (None, item.kind)])
        said = count(len(self.items), "item") + (f", best first, by {found.method}" if words else "")
        said = said if self.items else "Nothing matches. Try fewer words, or another scope, status or kind."
        self.note.say(found.note or said, "attention" if found.note else "quiet")
        self._middle.setCurrentIndex(int(not known and not found.note))

    def _fill(self, items: list[Item]) -> None:
        """A proposal that was answered gives way to the next. Otherwise the choice stays."""
        chosen, place, scrolled = self._chosen, self.list.currentRow(), self.list.verticalScrollBar().value()
        self.items = items
        self.list.clear()
        for shown in map(row_of, items):
            entry = QListWidgetItem(self.list)
            entry.setData(ROW, shown)
            entry.setData(Qt.ItemDataRole.AccessibleTextRole, shown.spoken)
        same = next((at for at, item in enumerate(items) if chosen and item.id == chosen.id), None)
        place = max(0, min(place, len(items) - 1))
        answered = chosen and items and chosen.status == items[place].status == "proposed"
        self.list.setCurrentRow(place if same is None or (answered and items[same].status != "proposed") else same)
        self.list.verticalScrollBar().setValue(scrolled)
        self._reading.request()

    async def _read(self) -> None:
        shown: Shown | None = None
        try:
            if chosen := self._chosen:
                shown = await in_thread(read_shown, self._memories, chosen.id)
        except MENDABLE as error:
            self.outcome.say(str(error), "bad")
        self.detail.show_item(shown)

    def _open_project(self) -> list[str]:
        return [self._hub.session.state.config.project] if self._hub.session else []

    def _change(self, call: Callable[[], object], said: Callable[[], str] = str) -> None:
        def done(problem: str) -> None:
            self.outcome.say(problem or said(), "bad" if problem else "quiet")
            self._seen = None
            self._listing.request()

        self._hub.attempt(call, done)

    def _offered_scopes(self) -> list[str]:
        listed = (self.scope.itemData(place) for place in range(1, self.scope.count()))
        return list(dict.fromkeys((*self._scopes, *self._open_project(), USER, *listed)))

    def _edit(self, item: Item | None = None) -> None:
        dialog = ItemDialog(self._hub, self, self._memories, self._offered_scopes(), item)
        dialog.accepted.connect(self._listing.request)
        dialog.open()

    def _import(self) -> None:
        dialog = ImportDialog(self._hub, self, self._memories, self._offered_scopes())
        dialog.accepted.connect(lambda: self._change(str, lambda: dialog.outcome))
        dialog.open()

    def _export(self) -> None:
        def write(path: str) -> None:
            scopes, written = self._scopes, list[int]()
            self._change(
                lambda: written.append(self._memories.export(path, scopes)),
                lambda: f"Wrote {count(written[0], 'item')} to {path}.",
            )

        title = f"Export the memory: {self.scope.currentText()}"
        choose_new_file(self, title, write, "memory.json", "JSON (*.json)", "json")
