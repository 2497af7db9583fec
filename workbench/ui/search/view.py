"""The search panel. Choosing a hit moves the cursor to it, in whichever run."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from workbench.client.history.search import OUTCOMES, SPEAKERS, Hit, Query, search
from workbench.core.text import count, one_line
from workbench.ui.hub import Hub
from workbench.ui.search.hits import WHERE, HitDelegate
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice, line
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.rows import ROW, dress
from workbench.ui.widgets.text import SMALL, Prose, caption, tip

_TOOLS = ("", "shell", "read_file", "write_file", "edit_file", "search", "check")
_INVITATION = "Finds words in replies, calls, output, contracts, verdicts and what you said."


class SearchPanel(QFrame):
    closed = Signal()
    jumped = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._tasks = hub, Tasks(self)
        self.hits: list[Hit] = []
        self._asked: tuple[list[str], Query] = ([], Query(""))
        self._next_page: str | None = None
        self._awaited: Hit | None = None  # while its run opens
        self.words, self.scope = line("Search"), Choice(["This run", "All runs"])
        self.role, self.outcome = Choice(["Any role", *SPEAKERS]), Choice(["Any outcome", *OUTCOMES])
        self.tool, self.note, self.list = Choice(_TOOLS, "Any tool"), Prose("", "quiet", ui_font(SMALL)), QListWidget()
        self._typing = QTimer(self, singleShot=True, interval=120)
        self._lay_out()
        self._typing.timeout.connect(self._search)
        self.words.textChanged.connect(lambda: self._typing.start())
        self.words.returnPressed.connect(self._next_hit)
        for choice in (self.scope, self.role, self.tool, self.outcome):
            choice.currentTextChanged.connect(lambda: self._typing.start())
        self.list.currentRowChanged.connect(self._jump)
        self.list.clicked.connect(lambda index: self._jump(index.row()))
        self.list.verticalScrollBar().valueChanged.connect(self._read_on)
        hub.session_changed.connect(self._opened)

    def begin(self, *, everywhere: bool) -> None:
        self.scope.setCurrentIndex(everywhere)
        self.words.setFocus()
        self.words.selectAll()
        self._search()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        elif event.key() == Qt.Key.Key_Down and self.words.hasFocus() and self.hits:
            self.list.setFocus()
            self.list.setCurrentRow(max(0, self.list.currentRow()))
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.setAccessibleName("Search")
        fields = (self.words, self.scope, self.role, self.tool, self.outcome)
        for field, name in zip(fields, ("Search for", "Where", "Role", "Tool", "Outcome"), strict=True):
            field.setAccessibleName(name)
        for choice in fields[1:]:
            choice.setFont(ui_font(SMALL))
            choice.setMinimumWidth(60)
        dress(self.list, "Hits")
        self.list.setItemDelegate(HitDelegate(self.list))
        self.list.setUniformItemSizes(True)
        close = Button("", self.closed.emit, "flat", "cross")
        close.setAccessibleName("Close the search")
        close.setToolTip("Close the search (Esc)")
        filters = row(self.scope, self.role, gap=4), row(self.tool, self.outcome, gap=4)
        form = column(
            row(caption("Search"), None, close), self.words, *filters, self.note, gap=4, margins=(10, 9, 8, 4)
        )
        self.setLayout(column(form, self.list, gap=0, grow=self.list))

    def _search(self) -> None:
        self._typing.stop()
        self._tasks.cancel()
        role, outcome = (choice.currentText() if choice.currentIndex() else "" for choice in (self.role, self.outcome))
        query, session = (
            Query(self.words.text().strip(), role, self.tool.currentText().strip(), outcome),
            self._hub.session,
        )
        runs = [run.id for run in self._hub.runs] if self.scope.currentIndex() or not session else [session.run.id]
        self._asked, self._next_page = (runs, query), None
        if query == Query(""):
            self._forget()
            self.note.say(_INVITATION, "quiet")
        else:
            self._tasks.spawn(self._read(None))

    def _read_on(self) -> None:
        bar = self.list.verticalScrollBar()
        if (page := self._next_page) and bar.value() >= bar.maximum() - bar.pageStep():
            self._next_page = None
            self._tasks.spawn(self._read(page))

    async def _read(self, token: str | None) -> None:
        runs, query = self._asked
        try:
            page = await in_thread(search, self._hub.workbench.home, runs, query, token)
        except MENDABLE as error:
            self._forget()
            self.note.say(str(error), "bad")
            return
        if token is None:
            self._forget()
        titles = {run.id: one_line(run.title, 60) for run in self._hub.runs} if len(runs) > 1 else {}
        self.hits += page.hits
        for hit in page.hits:
            self.list.addItem(_item(hit, titles.get(hit.run, "")))
        self._next_page = page.next_page
        found = f"{count(len(self.hits), 'hit')}{' so far' if page.next_page else ''}, newest first."
        skipped = f" {count(len(page.unreadable), 'run')} could not be read." if page.unreadable else ""
        self.note.say((found if self.hits else "Nothing was found. Try fewer words or filters.") + skipped, "quiet")

    def _forget(self) -> None:
        self.hits = []
        self.list.clear()

    def _next_hit(self) -> None:
        if self._typing.isActive() or not self.hits:
            self._search()
        else:
            self.list.setCurrentRow((self.list.currentRow() + 1) % len(self.hits))

    def _jump(self, place: int) -> None:
        if not 0 <= place < len(self.hits):
            return
        hit, session = self.hits[place], self._hub.session
        self._awaited = hit
        if session and session.run.id == hit.run == self._hub.selected:
            self._opened(session)
        else:
            self._hub.open(hit.run)

    def _opened(self, session: RunSession | None) -> None:
        hit, self._awaited = self._awaited, None
        if hit and session and session.run.id == hit.run:
            session.seek(hit.seq)
            self.jumped.emit()
        elif self.isVisible() and not self.scope.currentIndex():
            self._search()


def _item(hit: Hit, run: str) -> QListWidgetItem:
    where, item = " · ".join(filter(None, (f"#{hit.seq}", f"round {hit.round}", run))), QListWidgetItem()
    item.setData(ROW, hit)
    item.setData(WHERE, where)
    item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{hit.title}, {where}: {hit.snippet}")
    item.setToolTip(tip(f"{hit.title}\n{where}\n{hit.snippet}"))
    return item
