"""Drives the real window as a person does: by click and key."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QComboBox, QLabel, QTextEdit

from workbench.ui.window import MainWindow

PATIENCE = 90_000


def words(widget):
    """All the text that can be seen in it."""
    labels = [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]
    prose = [text.toPlainText() for text in widget.findChildren(QTextEdit) if text.isVisible()]
    return [text for text in (*labels, *prose) if text.strip()]


def buttons(widget):
    return {button.accessibleName(): button for button in widget.findChildren(QAbstractButton) if button.isVisible()}


def click(widget, label=None):
    button = buttons(widget)[label] if label else widget
    for _ in range(PATIENCE // 10):  # one that has only just appeared is not laid out yet
        if button.height():
            break
        QTest.qWait(10)
    assert button.isVisible() and button.isEnabled() and button.height()
    at = QPoint(8, button.height() // 2) if isinstance(button, QCheckBox) else button.rect().center()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=at)


def click_row(view, index):
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center())


def choose(box, text):
    """From its list, by the keyboard."""
    assert box.isVisible() and box.isEnabled() and box.findText(text) >= 0
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)


def fill(field, text):
    editor = getattr(field, "editor", field)
    editor = editor.lineEdit() if isinstance(editor, QComboBox) else editor
    assert editor.isVisible() and editor.isEnabled()
    editor.selectAll()
    QTest.keyClick(editor, Qt.Key.Key_Delete)
    QTest.keyClicks(editor, str(text))


class Driver:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.windows = []

    @property
    def window(self):
        return self.windows[-1]

    @property
    def page(self):
        return self.window.panes.page

    @property
    def summary(self):
        return self.window.hub.session.summary

    def launch(self, workbench, run=None, environment=None):
        window = MainWindow(workbench)
        self.windows.append(window)
        window.resize(1280, 720)
        window.show()
        window.hub.start(environment)
        window.begin(run and run.id)
        if run:
            self.until(lambda: window.hub.session)
        return window

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)
        return condition()

    def shows(self, widget, text):
        def check():
            assert text in "\n".join(words(widget))

        self._qtbot.waitUntil(check, timeout=PATIENCE)

    def status(self, word):
        def check():
            assert self.window.hub.session and self.page.header.status.text() == word

        self._qtbot.waitUntil(check, timeout=PATIENCE)

    def banner(self, title):
        def check():
            assert self.page.banner.isVisible() and self.page.banner.title.text() == title

        self._qtbot.waitUntil(check, timeout=PATIENCE)
        self.until(lambda: buttons(self.page.banner) or self.summary.reason == "question")
        return self.page.banner

    def gate(self, key, stack=None):
        """Its card, once it takes an approval."""
        cards = (stack or self.page.gates.stack).cards
        self.until(lambda: key in cards and cards[key].isVisible() and cards[key].approve.isEnabled())
        return cards[key]

    def press(self, keys):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        QTest.keySequence(self.window, keys)

    def tool(self, name):
        return self.window.toolbar.button(name)

    def dialog(self, kind):
        return self.until(lambda: [found for found in self.window.findChildren(kind) if found.isVisible()])[0]
