"""The event at the cursor, as JSON."""

import json

from PySide6.QtGui import QGuiApplication, QShowEvent

from workbench.client.history import past
from workbench.ui.files.listing import Listing
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE
from workbench.ui.transcript.canvas.numbered import NoRows
from workbench.ui.transcript.canvas.reader import Reader
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row, rule
from workbench.ui.widgets.text import Elided


class RawEventPanel(Panel):
    def __init__(self) -> None:
        super().__init__("Raw event")
        self.text, self._seq = "", 0
        self.title, self.reader = Elided(bold=True), Reader(NoRows())
        self.reader.setAccessibleName("The event as JSON")
        copy = Button("Copy", lambda: QGuiApplication.clipboard().setText(self.text), "flat", "copy")
        head = row(self.title, copy, margins=(12, 7, 8, 7), grow=self.title)
        self.setLayout(column(head, rule(), self.reader, gap=0, grow=self.reader))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def clear(self) -> None:
        self.text, self._seq = "", 0

    def present(self, session: RunSession) -> None:
        reading = session.live and self._seq and self.reader.selection  # a new event must not take a selection away
        if not self.isVisible() or session.seq == self._seq or reading:
            return
        try:
            record = past.record(session.run, session.seq)
        except MENDABLE as error:
            self.reader.placeholder = str(error)
            self.reader.show_rows(NoRows())
            return
        head = {"seq": record.seq, "kind": record.event.kind, "at": record.at, "round": record.round}
        fields = head | {"author": record.author} | record.event.model_dump(mode="json")
        self.text, self._seq = json.dumps(fields, indent=1, ensure_ascii=False), record.seq
        self.title.setText(f"Event {record.seq:,} · {record.event.kind}")
        self.reader.show_rows(Listing(self.text.split("\n"), "json", numbered=False))
