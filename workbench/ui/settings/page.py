"""A page that reads what it lists when it is shown, since that may import plugins or walk folders."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Reload, Tasks
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import Part, column, empty
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import Prose


class ListPage(QWidget):
    def __init__(self, hub: Hub, about: str) -> None:
        super().__init__()
        self.hub, self.tasks = hub, Tasks(self)
        self._about, self.error, self._list = Prose(about, "quiet"), Prose("", "bad", most_lines=5), column()
        self._list.addWidget(Prose("Reading…", "quiet"))
        self._reload = Reload(self, self._load)

    def arrange(self, *below: Part) -> None:
        scroller = Scroller(self._about, self._list, gap=12, margins=(20, 16, 20, 8))
        self.setLayout(column(scroller, column(self.error, *below, margins=(20, 0, 20, 10)), grow=scroller))

    async def read(self) -> list[QWidget]:
        raise NotImplementedError

    def reload(self) -> None:
        self._reload.request()

    def change(self, call: Callable[[], object]) -> None:
        """On another thread. The list is then read again, so it shows what is in force."""

        async def work() -> None:
            self.error.say("")
            try:
                await self.hub.call(call)
            except MENDABLE as error:
                self.error.say(str(error))
            self.reload()

        self.tasks.spawn(work())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.reload()

    async def _load(self) -> None:
        try:
            parts = await self.read()
        except MENDABLE as error:
            parts = [Prose(str(error), "bad")]
        empty(self._list)
        for part in parts:
            self._list.addWidget(part)
        tab_after(self._about, self._list)
