"""Adding, editing and importing."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QWidget

from workbench.client.lasting.memory import Memories, scope_of
from workbench.core.text import count
from workbench.memory.items import USER, Item, Kind
from workbench.ui.hub import Hub
from workbench.ui.memory.words import EVERYWHERE, scope_words
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_file
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field, line, lines, tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import row

_KINDS: tuple[Kind, ...] = get_args(Kind)
_OWN = "As the file says"


def _read_scope(known: Sequence[str], text: str) -> str:
    return USER if text == EVERYWHERE else text if text in known else scope_of(text)


class ItemDialog(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, memories: Memories, scopes: Sequence[str], item: Item | None) -> None:
        title = f"Edit {item.kind} {item.id}" if item else "Add to the memory"
        super().__init__(hub, parent, title, "Save" if item else "Add")
        self._memories, self._item, self._scopes = memories, item, scopes
        self.kind = Field("Kind", Choice(kind.capitalize() for kind in _KINDS))
        self.scope = Field("For runs in", Choice(map(scope_words, scopes), "A folder"))
        self.text = Field("Text", lines("One thing that later runs should know", 4))
        self.name = Field("Name", line("cut-a-release"))
        self.body = Field("Instructions", lines("In Markdown", 9, mono=True))
        self.arrange(self.kind, self.scope, self.text, self.name, self.body, width=660)
        self.kind.write((item.kind if item else "lesson").capitalize())
        if item:
            self.kind.hide()
            self.scope.write(scope_words(item.scope))
            for field, text in ((self.text, item.text), (self.name, item.name), (self.body, item.body)):
                field.write(text)
        self.kind.edited.connect(self._show_fields)
        self._show_fields()
        self.text.setFocus()

    @property
    def _kind(self) -> Kind:
        return next(kind for kind in _KINDS if kind == self.kind.text.lower())

    def prepare(self) -> Call:
        scope, text = self.scope.read(partial(_read_scope, self._scopes)), self.text.text
        name, body = (field.text if self._kind == "skill" else "" for field in (self.name, self.body))
        if self._item:
            return partial(self._memories.edit, self._item.id, text=text, scope=scope, name=name, body=body)
        return partial(self._memories.add, text, scope, self._kind, name=name, body=body)

    def _show_fields(self) -> None:
        for field in (self.name, self.body):
            field.setVisible(self._kind == "skill")
        self.text.hint.say("When the skill is of use. The executor chooses by it." if self._kind == "skill" else "")
        self.refit()


class ImportDialog(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, memories: Memories, scopes: Sequence[str]) -> None:
        super().__init__(hub, parent, "Import into the memory", "Import")
        self._memories, self._scopes, self.outcome = memories, scopes, ""
        browse = Button("Choose…", lambda: choose_file(self, "Choose the file", self.file.write))
        hint = "An export, a SKILL.md, or notes with one lesson for each bullet or paragraph."
        self.file: Field = Field("File", line(), browse, hint=hint)
        self.scope = Field("For runs in", Choice([_OWN, *map(scope_words, scopes)], "A folder"))
        self.approve = tick("Approve them now", "Otherwise they wait as proposals.")
        approve = row(self.approve, None, margins=(LABEL_WIDTH + 8, 0, 0, 0))
        self.arrange(self.file, self.scope, approve, width=620)

    def prepare(self) -> Call:
        if not (path := self.file.text):
            raise self.file.refuse("Choose a file.")
        scope = None if self.scope.text == _OWN else self.scope.read(partial(_read_scope, self._scopes))
        approve = self.approve.isChecked()

        def load() -> None:
            new, known = self._memories.import_file(path, scope, approve=approve)
            self.outcome = f"Imported {count(new, 'new item')}; {known} known already."

        return load
