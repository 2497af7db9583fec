"""Regenerates the pictures from the demo: its gate, its regression, and the walk-through of debugging.md.
The picture of Experiments is from a real experiment on the scripted model.
The argument `experiments` makes only that one, and `demo` only the others.
They are taken at twice the scale, in Inter and JetBrains Mono if those are installed.

xvfb-run -a -s "-screen 0 3840x2160x24" .venv/bin/python docs/images/make_screenshots.py
"""

import asyncio
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import qasync
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QTextEdit, QWidget

from workbench.client import Workbench
from workbench.evaluate.experiments.control import start_detached
from workbench.store.home import Home
from workbench.ui.collector import collect_on_this_thread
from workbench.ui.experiments.form import scripted_example
from workbench.ui.experiments.view import Experiments
from workbench.ui.forks.dialog import ForkDialog
from workbench.ui.stepping.dialogs import SkipNext
from workbench.ui.transcript.view import TranscriptView
from workbench.ui.window import MainWindow

SIZE, SMALL_SIZE = (1440, 860), (1280, 720)


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(900):
        while not condition():
            await asyncio.sleep(0.02)


def save(window: QWidget, name: str, scratch: str) -> None:
    texts = [view.visible_text() for view in window.findChildren(TranscriptView) if view.isVisible()]
    texts += [label.text() for label in window.findChildren(QLabel) if label.isVisible()]
    texts += [prose.toPlainText() for prose in window.findChildren(QTextEdit) if prose.isVisible()]
    if scratch in "\n".join(texts):
        raise SystemExit(f"The window shows a path of this machine, so {name} was not saved.")
    picture, shot = Path(__file__).with_name(name), window.grab()
    for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
        area = dialog.rect().translated(window.rect().center() - dialog.rect().center())
        with QPainter(shot) as painter:
            painter.fillRect(window.rect(), QColor(0, 0, 0, 70))
            painter.drawPixmap(area, dialog.grab())
    shot.save(str(picture))
    print(f"Wrote {picture}")


async def debug(window: MainWindow, scratch: str) -> None:
    hub, page, book = window.hub, window.panes.page, window.book

    async def settled(name: str, condition: Callable[[], object]) -> None:
        await until(condition)
        await asyncio.sleep(1.2)  # for diffs and the list of runs
        save(window, name, scratch)

    def verified() -> bool:
        return bool(hub.session and hub.session.summary.status == "verified")

    await until(verified)
    window.resize(*SMALL_SIZE)
    book["bisect"].trigger()
    page.bisect.start.click()
    await settled("bisect.png", lambda: page.bisect.culprit)
    page.bisect.fork.click()
    (fork,) = window.findChildren(ForkDialog)
    await settled("fork.png", fork.caution.isVisible)
    fork.confirm.click()
    await settled("stop.png", book["skip_next"].isEnabled)
    book["skip_next"].trigger()
    window.findChildren(SkipNext)[0].confirm.click()
    await until(lambda: not window.findChildren(SkipNext))
    book["continue"].trigger()
    await until(verified)
    book["compare"].trigger()
    await settled("compare.png", lambda: page.compare.found)


async def demo(window: MainWindow, scratch: str) -> None:
    window.begin(demo=True)
    await until(lambda: window.hub.session)
    session = window.hub.session
    assert session
    cards = window.panes.page.gates.stack.cards
    await until(lambda: cards and cards["g1"].approve.isEnabled() and window.tray.count)
    save(window, "gate.png", scratch)
    cards["g1"].approve.click()
    await until(lambda: session.state.turn and any(fact.status == "stale" for fact in session.state.facts.values()))
    await asyncio.sleep(0.4)  # for the auditor's first words
    save(window, "window.png", scratch)
    await debug(window, scratch)


async def experiment(window: MainWindow, scratch: str) -> None:
    view, setup = Experiments(window.hub, window), scripted_example().model_copy(update={"repeats": 3})
    view.resize(*SMALL_SIZE)
    view.show_experiment(start_detached(window.hub.workbench, setup, "Scripted example").id)
    await until(lambda: view.page.status.text() == "Finished")
    await asyncio.sleep(0.4)  # for the layout
    save(view, "experiments.png", scratch)


async def photograph(workbench: Workbench, scratch: str) -> None:
    window = MainWindow(workbench)
    window.book["light"].trigger()
    window.resize(*SIZE)
    window.show()
    window.hub.start()
    if sys.argv[1:] != ["experiments"]:
        await demo(window, scratch)
    if sys.argv[1:] != ["demo"]:
        await experiment(window, scratch)
    window.close()
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


def main() -> None:
    os.environ.setdefault("QT_SCALE_FACTOR", "2")
    app = QApplication([])
    if QFontDatabase.hasFamily("Inter"):  # a bare X server has no desktop to choose a font
        app.setFont(QFont("Inter", 9))
    app.setQuitOnLastWindowClosed(False)
    collect_on_this_thread(app)
    with tempfile.TemporaryDirectory() as scratch:
        tempfile.tempdir = scratch  # the demo's folder goes here too
        workbench = Workbench(Home(Path(scratch).resolve() / "home"), {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"})
        try:
            with qasync.QEventLoop(app) as loop:
                loop.run_until_complete(photograph(workbench, scratch))
        finally:
            workbench.stop_service()


if __name__ == "__main__":
    main()
