"""Regenerates gate.png and window.png from the demo: at its gate, and as a standing check catches a regression.

xvfb-run -a -s "-screen 0 1920x1080x24" .venv/bin/python docs/images/make_screenshots.py
"""

import asyncio
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from workbench.client import Workbench
from workbench.store.home import Home
from workbench.ui.collector import collect_on_this_thread
from workbench.ui.window import MainWindow

SIZE = (1440, 860)


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(300):
        while not condition():
            await asyncio.sleep(0.02)


def save(window: MainWindow, name: str, scratch: str) -> None:
    if scratch in window.panes.page.transcript.visible_text():
        raise SystemExit(f"The transcript shows a path of this machine, so {name} was not saved.")
    picture = Path(__file__).with_name(name)
    window.grab().save(str(picture))
    print(f"Wrote {picture}")


async def photograph(workbench: Workbench, scratch: str) -> None:
    window = MainWindow(workbench)
    window.book["light"].trigger()
    window.resize(*SIZE)
    window.show()
    window.hub.start()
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
    window.close()
    others = asyncio.all_tasks() - {asyncio.current_task()}
    await asyncio.gather(*others, return_exceptions=True)


def main() -> None:
    app = QApplication([])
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
