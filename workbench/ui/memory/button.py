"""The way to the memory from the status bar, with a count of the proposals that wait."""

import asyncio
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from workbench.client.lasting.memory import Memories
from workbench.core.text import count
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import restyle
from workbench.ui.widgets.text import SMALL
from workbench.ui.widgets.windows import bring_forward

if TYPE_CHECKING:
    from workbench.ui.memory.view import MemoryWindow

_LOOK_SECONDS = 2.0


class MemoryButton(Button):
    def __init__(self, hub: Hub, main: QWidget) -> None:
        super().__init__("Memory", self.open, "flat")
        self._hub, self._main, self._memories, self._tasks = hub, main, Memories(hub.workbench), Tasks(self)
        self.setFont(ui_font(SMALL))
        self.setToolTip("What runs have learned, for you to approve and correct")
        hub.first_listed.connect(lambda: self._tasks.spawn(self._keep_counting()))

    @cached_property
    def view(self) -> "MemoryWindow":
        from workbench.ui.memory.view import MemoryWindow

        return MemoryWindow(self._hub, self._memories, self._main)

    def open(self) -> None:
        bring_forward(self.view)

    async def _keep_counting(self) -> None:
        while True:
            with suppress(*MENDABLE):  # its window says why
                if self._main.isVisible():
                    waiting = await in_thread(self._memories.waiting)
                    self.setText(f"Memory: {count(waiting, 'proposal')}" if waiting else "Memory")
                    restyle(self, "tone", "attention" if waiting else "quiet")
            await asyncio.sleep(_LOOK_SECONDS)
