"""A form for one call's arguments, made from their JSON Schema. It knows nothing of gates or runs."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.core.messages import Json
from workbench.core.text import one_line
from workbench.ui.arguments.values import LABEL_WIDTH, Value
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, discard, row
from workbench.ui.widgets.text import Label


class ArgumentEditor(QWidget):
    """With no schema, each argument's editor follows from its value."""

    def __init__(self, arguments: Json, schema: Json | None = None) -> None:
        super().__init__()
        known: Json = (schema or {}).get("properties", {})
        required = (schema or {}).get("required", ())
        self._given = arguments
        self.fields: dict[str, Value | Items] = {}
        for name in dict.fromkeys((*known, *arguments)):
            part, value = known.get(name), arguments.get(name)
            part = part if isinstance(part, dict) else {}
            if _lists_objects(part, value):
                self.fields[name] = Items(name, part["items"], value or [], required=name in required)
            else:
                self.fields[name] = Value(name, part, value, required=name in required)
        self.setLayout(column(*self.fields.values(), gap=6))
        if self.fields:
            self.setFocusProxy(next(iter(self.fields.values())))

    def arguments(self) -> Json:
        """Equal to those given, if nothing was changed. Raises WrongField, whose field then shows the cause."""
        values = {name: field.value() for name, field in self.fields.items()}
        nulls = [name for name, value in self._given.items() if value is None]
        return {name: value for name, value in values.items() if value is not None or name in nulls}


class Items(QWidget):
    """A list of objects, such as a contract's criteria."""

    def __init__(self, name: str, schema: Json, items: list[Json], *, required: bool) -> None:
        super().__init__()
        self._name, self._schema, self._required = one_line(name, 24), schema, required
        self.editors: list[ArgumentEditor] = []
        self._list = column(gap=10)
        self.add = Button("Add one", lambda: self._append({}).setFocus(), "link")
        self.add.setAccessibleName(f"Add to {self._name}")
        label = Label(self._name, bold=True)
        label.setMinimumWidth(LABEL_WIDTH)
        self.setLayout(column(row(label, self.add, None), self._list, gap=6))
        for item in items:
            self._append(item)

    def value(self) -> object:
        return [editor.arguments() for editor in self.editors] if self.editors or self._required else None

    def _append(self, item: Json) -> ArgumentEditor:
        editor = ArgumentEditor(item, self._schema)
        remove = Button("Remove", partial(self._remove, editor), "link")
        remove.setAccessibleName(f"Remove from {self._name}")
        line = row(editor, remove, grow=editor)
        line.setAlignment(remove, Qt.AlignmentFlag.AlignTop)
        self._list.addWidget(boxed(line))
        self.editors.append(editor)
        return editor

    def _remove(self, editor: ArgumentEditor) -> None:
        self.add.setFocus()
        self.editors.remove(editor)
        discard(editor.parentWidget() or editor)


def _lists_objects(schema: Json, value: object) -> bool:
    items = schema.get("items")
    fits = value is None or (isinstance(value, list) and all(isinstance(item, dict) for item in value))
    return fits and isinstance(items, dict) and bool(items.get("properties"))
