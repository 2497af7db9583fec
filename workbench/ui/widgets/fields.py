"""Form fields that show their own errors."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from workbench.core.errors import BadInput
from workbench.ui.theme import mono_font, ui_font
from workbench.ui.widgets.choosers import choose_folder
from workbench.ui.widgets.layout import column, restyle, row
from workbench.ui.widgets.text import SMALL, Label, Prose, tip

T = TypeVar("T")
Editor = QLineEdit | QPlainTextEdit | QComboBox
LABEL_WIDTH = 118


class WrongField(BadInput):
    """The field shows the message already."""

    def __init__(self, field: "Field", message: str) -> None:
        super().__init__(message)
        self.field = field


def line(placeholder: str = "", text: str = "", width: int | None = None) -> QLineEdit:
    editor = QLineEdit(text)
    editor.setProperty("kind", "field")
    editor.setPlaceholderText(placeholder)
    if width:
        editor.setFixedWidth(width)
    return editor


def lines(placeholder: str, rows: int, *, mono: bool = False) -> QPlainTextEdit:
    editor = QPlainTextEdit()
    editor.setProperty("kind", "field")
    editor.setPlaceholderText(placeholder)
    editor.setTabChangesFocus(True)
    editor.setFont(mono_font() if mono else ui_font())
    editor.setFixedHeight(editor.fontMetrics().lineSpacing() * rows + 16)
    return editor


def tick(label: str, hint: str = "") -> QCheckBox:
    box = QCheckBox(label.replace("&", "&&"))
    box.setAccessibleName(label)
    box.setToolTip(tip(hint))
    return box


class Choice(QComboBox):
    """With a placeholder, anything can be typed into it."""

    def __init__(self, items: Iterable[str] = (), placeholder: str | None = None) -> None:
        super().__init__()
        self.setProperty("kind", "field")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(16)
        self.addItems(list(items))
        if placeholder is not None:
            editor = QLineEdit()
            editor.setPlaceholderText(placeholder)
            self.setLineEdit(editor)
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            if completer := self.completer():
                completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
                completer.setFilterMode(Qt.MatchFlag.MatchContains)

    def offer(self, items: Iterable[str]) -> None:
        """What was typed stays."""
        typed = self.currentText()
        self.blockSignals(True)
        self.clear()
        self.addItems(list(items))
        self.setCurrentIndex(self.findText(typed))
        self.setEditText(typed)
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change its values


class Field(QWidget):
    """A label, its editor, a hint and an error. With no `label_width`, the label is only spoken."""

    def __init__(
        self, label: str, editor: Editor, *aside: QWidget, hint: str = "", label_width: int = LABEL_WIDTH
    ) -> None:
        super().__init__()
        self.editor = editor
        self.hint = Prose(hint, "quiet", ui_font(SMALL))
        self.error = Prose("", "bad", ui_font(SMALL), most_lines=5)
        editor.setAccessibleName(label)
        editor.setAccessibleDescription(hint)
        self.setFocusProxy(editor)
        narrow = editor.minimumWidth() == editor.maximumWidth()
        top = row(editor, *aside, None) if narrow else row(editor, *aside, grow=editor)
        right = column(top, self.error, self.hint, gap=4)
        layout = row(right, grow=right)
        if label_width:
            name = Label(label)
            name.setFixedSize(label_width, name.fontMetrics().height() + 12)
            layout.insertWidget(0, name, 0, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.edited = editor.currentTextChanged if isinstance(editor, QComboBox) else editor.textChanged
        self.edited.connect(lambda *_: self.complain(""))

    @property
    def text(self) -> str:
        editor = self.editor
        if isinstance(editor, QComboBox):
            return editor.currentText().strip()
        return (editor.text() if isinstance(editor, QLineEdit) else editor.toPlainText()).strip()

    def write(self, text: str) -> None:
        if isinstance(self.editor, QComboBox):
            self.editor.setCurrentText(text)
        elif isinstance(self.editor, QLineEdit):
            self.editor.setText(text)
        else:
            self.editor.setPlainText(text)

    def browse(self, title: str) -> None:
        """Offers to fill it with a folder."""
        choose_folder(self, title, self.write, self.text)

    def on_enter(self, submit: Callable[[], None]) -> None:
        if isinstance(self.editor, QLineEdit):
            self.editor.returnPressed.connect(submit)

    def lines(self) -> list[str]:
        return [entry.strip() for entry in self.text.split("\n") if entry.strip()]

    def read(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text)
        except BadInput as error:
            raise self.refuse(str(error)) from error

    def each(self, parse: Callable[[str], T]) -> list[T]:
        return self.read(lambda _: [parse(entry) for entry in self.lines()])

    def optional(self, parse: Callable[[str], T]) -> T | None:
        return self.read(parse) if self.text else None

    def refuse(self, message: str) -> WrongField:
        self.complain(message)
        return WrongField(self, message)

    def complain(self, message: str) -> None:
        self.error.say(message)
        restyle(self.editor, "wrong", bool(message))
