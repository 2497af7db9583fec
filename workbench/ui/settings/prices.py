"""Prices that the person gave: for models that nobody knows, or in place of the list price."""

from decimal import Decimal
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.client.setup.providers import Providers
from workbench.core.inputs.amounts import parse_rate
from workbench.core.inputs.model_names import split_name
from workbench.core.money import Price
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.fields import Field, WrongField, line
from workbench.ui.widgets.layout import column, empty, row, rule
from workbench.ui.widgets.numbers import write_usd
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose

FREE = Price(input=Decimal(0), output=Decimal(0), cached=Decimal(0))
_RATES = ("Input", "Output", "Cached input")
_ABOUT = "US dollars per million tokens. A price that is saved here comes before the list price."
_NONE = "No price is saved. Well-known models need none. Add one above for a local or a new model."


class RateFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.input, self.output, self.cached = self.fields = [
            Field(f"{name} price", line(example), label_width=0)
            for name, example in zip(_RATES, ("$", "$", "As input"), strict=True)
        ]
        named = zip(_RATES, self.fields, strict=True)
        self.setLayout(row(*(column(Label(name, "quiet", SMALL), field, None, gap=4) for name, field in named)))

    @property
    def blank(self) -> bool:
        return not any(field.text for field in self.fields)

    def price(self) -> Price:
        for field in (self.input, self.output):
            if not field.text:
                raise field.refuse("Give this price.")
        fresh, output, cached = (
            self.input.read(parse_rate),
            self.output.read(parse_rate),
            self.cached.optional(parse_rate),
        )
        return Price(input=fresh, output=output, cached=fresh if cached is None else cached)


class PricesPage(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._providers, self._tasks = hub, Providers(hub.workbench), Tasks(self)
        self.model, self.rates = Field("Model", line("provider:name"), label_width=0), RateFields()
        self.save_button = Button("Save", lambda: self._tasks.spawn(self._add()))
        self.note = Prose("", "quiet")
        self._table = QGridLayout()
        self._table.setHorizontalSpacing(22)
        self._table.setColumnStretch(0, 1)
        self.rates.setFixedWidth(290)
        model = column(Label("Model", "quiet", SMALL), self.model, None, gap=4)
        entry = row(model, self.rates, column(Label(" ", scale=SMALL), self.save_button, None, gap=4), grow=model)
        parts = (Prose(_ABOUT, "quiet"), entry, rule(), self.note, self._table)
        self.setLayout(column(Scroller(*parts, gap=14, margins=(20, 16, 20, 8))))
        self._tasks.spawn(self._list())

    async def save(self) -> bool:
        if not self.model.text and self.rates.blank:
            return True
        try:
            self.model.read(split_name)
            name, price = self.model.text, self.rates.price()
        except WrongField as wrong:
            wrong.field.setFocus()
            return False
        if saved := await self._set(name, price):
            for field in (self.model, *self.rates.fields):
                field.write("")
        return saved

    async def _add(self) -> None:
        await self.save()

    async def _set(self, name: str, price: Price | None) -> bool:
        try:
            await self._hub.call(lambda: self._providers.set_price(name, price))
        except MENDABLE as error:
            self.note.say(str(error), "bad")
            return False
        await self._list()
        return True

    def _remove(self, name: str) -> None:
        async def remove() -> None:
            await self._set(name, None)

        self._tasks.spawn(remove())

    async def _list(self) -> None:
        try:
            prices = (await self._hub.call(self._hub.workbench.settings)).prices
        except MENDABLE as error:
            self.note.say(str(error), "bad")
            return
        empty(self._table)
        self.note.say("" if prices else _NONE, "quiet")
        for place, title in enumerate(_RATES if prices else (), 1):
            self._table.addWidget(Label(title, "quiet", SMALL), 0, place, Qt.AlignmentFlag.AlignRight)
        for number, (name, price) in enumerate(prices.items(), 1):
            self._table.addWidget(Elided(name), number, 0)
            rates = (price.input, price.output, price.input if price.cached is None else price.cached)
            for place, rate in enumerate(rates, 1):
                self._table.addWidget(Label(f"${write_usd(rate)}"), number, place, Qt.AlignmentFlag.AlignRight)
            remove = Button("Remove", partial(self._remove, name), "link")
            remove.setAccessibleName(f"Remove the price of {name}")
            self._table.addWidget(remove, number, 4)
        tab_after(self.save_button, self._table)
