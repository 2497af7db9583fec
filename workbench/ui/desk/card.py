"""One message, note, contact or calendar entry."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.core.desk import Item
from workbench.ui.desk.entries import Entry, repeat_words, tab_of
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.marks import Pill
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose

_MARGINS, _INSET = (11, 8, 11, 9), 70


class EntryCard(QWidget):
    def __init__(self, entry: Entry, edit: Callable[[Item], None], delete: Callable[[Item], None]) -> None:
        super().__init__()
        self.entry, item = entry, entry.item
        self.setAccessibleName(item.title)
        self.edit, self.delete = (
            Button("Edit…", lambda: edit(item), "link"),
            Button("Delete…", lambda: delete(item), "link"),
        )
        for button in (self.edit, self.delete):
            button.setFont(ui_font(SMALL))
        self.tools = boxed(row(self.edit, self.delete, gap=4), "clear")
        if tab_of(item) == "messages":
            self._show_message(entry)
            return
        title, about = Elided(item.title, bold=True), Elided(_about(entry), "quiet", SMALL)
        marks: list[Part] = []
        if item.start is not None and (entry.next_at is None or item.wakes):
            marks.append(_pill("Wakes it", True) if entry.next_at else _pill("Past", False))
        top = row(title, *marks, self.tools, grow=title)
        self.setLayout(column(boxed(column(top, about, Prose(item.text), gap=4, margins=_MARGINS), "card")))

    def _show_message(self, entry: Entry) -> None:
        item = entry.item
        mine = item.drawer == "inbox"
        who = Label("You" if mine else "The manager", "person" if mine else "plain", SMALL, bold=True)
        top = row(who, Label(entry.when, "quiet", SMALL), None, *([] if mine or item.read else [_pill("Unread", True)]))
        repeated = " ".join(item.text.split()).startswith(item.title)
        title = Prose("" if repeated else item.title, font=ui_font(bold=True))
        card = boxed(column(top, title, Prose(item.text), gap=4, margins=_MARGINS), "callout" if mine else "card")
        self.setLayout(column(card, margins=(_INSET * mine, 0, _INSET * (not mine), 0)))

    def set_editable(self, editable: bool) -> None:
        if self.tools.parent():  # a message has none
            self.tools.setVisible(editable)


def _pill(text: str, lit: bool) -> Pill:
    pill = Pill()
    pill.say(text, "person" if lit else "quiet")
    return pill


def _about(entry: Entry) -> str:
    item = entry.item
    who = "by you" if item.by_person else "by the manager, not verified" if item.start is None else "by the manager"
    return " · ".join(filter(None, (entry.when, repeat_words(item.repeat), who)))
