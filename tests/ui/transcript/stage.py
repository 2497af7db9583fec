"""A transcript on a real log, to which a test appends whatever events it needs."""

import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu

from workbench.client import ModelSpec, RunSpec
from workbench.core import events as e
from workbench.core.messages import Delta, Text
from workbench.core.money import Usage
from workbench.store.log.writer import LogWriter
from workbench.ui.session import RunSession
from workbench.ui.transcript.view import TranscriptView

LEFT = Qt.MouseButton.LeftButton
# The offscreen platform remarks on every menu and dialog.
opens_a_window = pytest.mark.qt_log_ignore("This plugin does not support", extend=True)


def said(text, *more, **fields):
    return e.ModelReplied(role="executor", model="openai-chat:m", blocks=(*more, Text(text=text)), **fields)


def ran(subject, text="", **fields):
    fields = {"tool": "shell", "outcome": "ok", "index": 0, **fields}
    return e.ToolFinished(role="executor", call_id="c", subject=subject, text=text, **fields)


def asked(model="openai-chat:m"):
    return e.ModelRequested(role="executor", model=model, reserved=Usage())


def turn(opening="Your briefing."):
    refs = {"system_ref": "s", "tools_ref": "t", "tools": {}, "fixed_bytes": 1, "other_bytes": 1}
    return e.TurnStarted(role="executor", opening=opening, **refs)


def steps(first, last):
    return [ran(f"step {number}.") for number in range(first, last + 1)]


class Stage:
    def __init__(self, desk, qtbot):
        self.qtbot = qtbot
        model = ModelSpec(name="openai-chat:m", base_url=desk.serve(lambda seen: None).base_url("openai-chat"))
        self.run = desk.workbench.create(RunSpec(goal="Make the parts.", workspace=desk.workspace, model=model))
        self.writer = LogWriter(desk.home.log(self.run.id))
        self.session = RunSession(self.run)
        self.session.summary = self.session.summary.model_copy(update={"interrupted": False})
        self.view = TranscriptView()
        qtbot.addWidget(self.view)
        self.view.resize(700, 500)
        self.view.set_session(self.session)
        self.view.show()
        qtbot.waitExposed(self.view)

    def write(self, *events, author="harness"):
        """Into the log, unseen by the session. Returns the last one's seq."""
        first = self.run.log.last_seq() + 1
        records = [e.Record(first + index, time.time(), 1, event, author) for index, event in enumerate(events)]
        self.writer.append(records, replace(self.session.state, seq=1))  # which writes no checkpoint
        return records[-1].seq

    def add(self, *events):
        return self.move_to(self.write(*events))

    def move_to(self, seq):
        self.session.state = replace(self.session.state, seq=seq)
        self.session.changed.emit()
        self.settle()
        return seq

    def stream(self, request, kind, text, tool=""):
        self.session.streamed.emit(request, Delta(kind, text, tool))
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.view.busy)
        self.view.viewport().repaint()

    def text(self):
        return self.view.visible_text()

    def point(self, words, *, end=False):
        """Where these words begin or end on the screen."""
        for _, y, sheet in self.view.strip.visible():
            for text in (*sheet.texts, *sheet.labels):
                if (at := text.shaped.layout.text().find(words)) >= 0:
                    at = len(text.shaped.layout.text()[:at].encode("utf-16-le")) // 2
                    area = list(text.shaped.rectangles(at, at + len(words)))[-1 if end else 0]
                    x = area.right() - 1 if end else area.left() + 1
                    return QPoint(round(self.view.left + text.x + x), round(y + text.y + area.center().y()))
        raise AssertionError(f"{words!r} is not in view:\n{self.text()}")

    def click(self, words):
        self.qtbot.mouseClick(self.view.viewport(), LEFT, pos=self.point(words))
        self.settle()

    def drag(self, start, end):
        self.qtbot.mousePress(self.view.viewport(), LEFT, pos=start)
        self.qtbot.mouseMove(self.view.viewport(), end)
        self.qtbot.mouseRelease(self.view.viewport(), LEFT, pos=end)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.view, key, modifier)
        self.settle()

    def open_menu(self, words):
        at = self.point(words)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, self.view.viewport().mapToGlobal(at))
        QApplication.sendEvent(self.view.viewport(), event)

    def menu(self):
        return next((menu for menu in self.view.findChildren(QMenu) if menu.isVisible()), None)

    def choose(self, label):
        menu = self.menu()
        next(action for action in menu.actions() if action.text() == label).trigger()
        menu.close()
        self.settle()
