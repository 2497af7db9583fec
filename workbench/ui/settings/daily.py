"""The cap on what all runs together spend in a day."""

from decimal import Decimal

from PySide6.QtWidgets import QWidget

from workbench.core.money import NANO, format_usd
from workbench.store.settings.values import is_nothing
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.numbers import read_nano_usd, write_nano_usd
from workbench.ui.widgets.text import Label, Prose

_ABOUT = (
    "Over all runs, from midnight to midnight. A run whose next call could pass it waits until midnight, "
    "or until you raise it and continue. It needs the price of every model in use."
)


class DailyPage(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._tasks, self._saved = hub, Tasks(self), ""
        self.spent = Label("", "quiet")
        self.cap = Field("Dollars a day", line("No cap", width=130), self.spent)
        self.setLayout(column(Prose(_ABOUT, "quiet"), self.cap, None, gap=14, margins=(20, 16, 20, 8)))
        self.reload()

    def reload(self) -> None:
        self._tasks.spawn(self._load())

    async def save(self) -> bool:
        if self.cap.text == self._saved:
            return True
        try:
            nano = None if is_nothing(self.cap.text) else self.cap.optional(read_nano_usd)
            await self._hub.call(lambda: self._hub.workbench.set_daily_cap(Decimal(nano) / NANO if nano else None))
        except MENDABLE as error:
            self.cap.complain(str(error))
            return False
        self._saved = self.cap.text
        return True

    async def _load(self) -> None:
        try:
            day = await self._hub.call(self._hub.workbench.today)
        except MENDABLE as error:
            self.cap.complain(str(error))
            return
        self.cap.complain("")
        typed = self.cap.text != self._saved
        self._saved = write_nano_usd(day.cap) if day.cap else ""
        self.spent.setText(f"{format_usd(day.nano_usd)} spent today")
        if not typed:
            self.cap.write(self._saved)
