"""What the open run remembers of its own past, at the cursor. Any summary opens down to its events."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from workbench.client.lasting.agenda import open_memory
from workbench.core import clock
from workbench.core.agenda import Memory
from workbench.core.deciding.remembering import memory_of
from workbench.core.events import MemorySummarised
from workbench.core.text import count, one_line
from workbench.ui.looks import Look
from workbench.ui.memory.pyramid import Pyramid
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.theme import ui_font
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller, split
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.rows import ROW, Row, dress
from workbench.ui.widgets.text import SMALL, Prose

_SEQ = ROW + 1
_LEGEND = "Solid blocks are in the manager's prompt. Pale ones lie under a summary. Click one to open it."
_SHORT = "This run has never slept, so it makes no summaries, and its manager is not shown this list."


class PastPanel(Panel):
    def __init__(self, go: Callable[[str, int], None]) -> None:
        super().__init__("This run's past")
        self._summaries: dict[int, Memory] = {}  # all that have been read, by seq
        self._above: dict[int, int] = {}  # by seq: the summary that took its place
        self._loading = Reload(self, self._load)
        self.pyramid, self.tree, self.note = Pyramid(), QTreeWidget(), Prose("", "quiet", ui_font(SMALL))
        self.when, self.text = Prose("", "quiet", ui_font(SMALL)), Prose()
        self.visit = Button(
            "Show in the run", lambda: go(self.session.run.id, self._chosen) if self.session else None, "link"
        )
        dress(self.tree, "Memories, oldest first")
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        reading = Scroller(self.when, self.text, row(self.visit, None), margins=(16, 12, 16, 12))
        lower = split(
            Qt.Orientation.Horizontal, self.tree, boxed(column(reading), "surface"), sizes=[640, 460], grow=self.tree
        )
        upper = column(self.note, self.pyramid, margins=(14, 10, 14, 6))
        self._content = boxed(column(upper, rule(), lower, gap=0, grow=lower))
        self._blank = Blank("clock", "No run is open", "Choose a run in the main window to see what it remembers.")
        self.setLayout(column(self._content, self._blank))
        self.tree.itemExpanded.connect(self._open)
        self.tree.currentItemChanged.connect(self._read)
        self.pyramid.chosen.connect(self._find)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def clear(self) -> None:
        self._loading.cancel()
        self._summaries, self._above = {}, {}
        self.tree.clear()
        self.pyramid.draw((), (), 0)
        self._read()
        self.note.say("Reading…", "quiet")
        self._content.setVisible(self.session is not None)
        self._blank.setVisible(self.session is None)

    def present(self, session: RunSession) -> None:
        if self.isVisible():
            self._loading.request()

    @property
    def _chosen(self) -> int:
        entry = self.tree.currentItem()
        return int(entry.data(0, _SEQ)) if entry else 0

    async def _load(self) -> None:
        if not (session := self.session):
            return
        state, known = session.state, max(self._summaries, default=0)
        try:
            new = await in_thread(
                lambda: list(session.run.log.records(known, kinds=[MemorySummarised.kind], through=state.seq))
            )
        except MENDABLE as error:
            self.note.say(str(error), "bad")
            return
        for record in new:
            if isinstance(record.event, MemorySummarised) and (memory := memory_of(record)):
                self._summaries[record.seq] = memory
                self._above |= dict.fromkeys(record.event.parts, record.seq)
        held = state.agenda.memories
        replaced = [memory for seq, memory in self._summaries.items() if self._above.get(seq, 2**62) <= state.seq]
        self.pyramid.draw(held, replaced, state.at)
        summaries = sum(memory.level != "event" for memory in held)
        holds = f"{summaries} summar{'y' if summaries == 1 else 'ies'} and {count(len(held) - summaries, 'event')}"
        self.note.say(f"At event {state.seq} it holds {holds}. {_LEGEND if state.is_long_lived else _SHORT}", "quiet")
        self._list(held)

    def _list(self, held: tuple[Memory, ...]) -> None:
        """Rows that stay keep their place, and stay open."""
        wanted = {memory.seq for memory in held}
        for place in reversed(range(self.tree.topLevelItemCount())):
            if (entry := self.tree.topLevelItem(place)) and entry.data(0, _SEQ) not in wanted:
                self.tree.takeTopLevelItem(place)
        for place, memory in enumerate(held):
            if not (entry := self.tree.topLevelItem(place)) or entry.data(0, _SEQ) != memory.seq:
                self.tree.insertTopLevelItem(place, self._entry(memory))
        if not self.tree.currentItem() and (first := self.tree.topLevelItem(0)):
            self.tree.setCurrentItem(first)

    def _entry(self, memory: Memory) -> QTreeWidgetItem:
        entry, is_event = QTreeWidgetItem(), memory.level == "event"
        look = Look("dot", "Event", "quiet") if is_event else Look("clock", memory.level.capitalize(), "person")
        entry.setData(0, ROW, shown := Row(one_line(memory.text, 200), look, self._dates(memory)))
        entry.setData(0, _SEQ, memory.seq)
        entry.setData(0, Qt.ItemDataRole.AccessibleTextRole, shown.spoken)
        if not is_event:
            entry.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return entry

    def _dates(self, memory: Memory) -> str:
        assert self.session
        zone = self.session.state.config.zone
        return " to ".join(dict.fromkeys(clock.when(at, zone) for at in (memory.start, memory.end)))

    def _parts(self, seq: int) -> list[Memory]:
        try:
            return open_memory(self.session.run, seq) if self.session and seq else []
        except MENDABLE as error:
            self.note.say(str(error), "bad")
            return []

    def _open(self, entry: QTreeWidgetItem) -> None:
        if not entry.childCount() and (seq := entry.data(0, _SEQ)) in self._summaries:
            entry.addChildren([self._entry(part) for part in self._parts(seq)])

    def _read(self) -> None:
        seq = self._chosen
        memory = self._summaries.get(seq) or next(iter(self._parts(seq)), None)
        kind = "a summary, not verified" if seq in self._summaries else "an event"
        self.when.say(f"{memory.id}, {kind} · {self._dates(memory)}" if memory else "")
        self.text.say(memory.text if memory else "")
        self.visit.setVisible(memory is not None)
        self.pyramid.mark(seq)

    def _find(self, seq: int) -> None:
        """Opens the summaries above it, from the top down."""
        path, held = [seq], {memory.seq for memory in self.pyramid.held}
        while path[0] not in held:
            path.insert(0, self._above[path[0]])
        entry = self.tree.invisibleRootItem()
        for step in path:
            children = (entry.child(place) for place in range(entry.childCount()))
            entry = next((child for child in children if child and child.data(0, _SEQ) == step), entry)
            entry.setExpanded(True)
        self.tree.setCurrentItem(entry)
        self.tree.scrollToItem(entry, QTreeWidget.ScrollHint.PositionAtTop)
