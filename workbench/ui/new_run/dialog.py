"""Looks models up while the form is filled in, and starts the run."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from workbench.client.setup.agents import AgentEntry
from workbench.client.setup.plugins import list_plugins
from workbench.client.setup.providers import Providers
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import split_name
from workbench.core.text import one_line
from workbench.store.settings import Settings
from workbench.store.settings.trust import Withheld
from workbench.ui.hub import Hub
from workbench.ui.new_run import lookup
from workbench.ui.new_run.form import Form
from workbench.ui.new_run.prefill import Prefill
from workbench.ui.new_run.pricing import PriceQuestions
from workbench.ui.settings.dialog import SettingsDialog
from workbench.ui.settings.prices import FREE
from workbench.ui.settings.trust import TrustOffer
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import WrongField
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import column, restyle, row, rule
from workbench.ui.widgets.progress import CopyProgress
from workbench.ui.widgets.text import Prose

_TYPING_SECONDS = 0.35


class NewRunDialog(QDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New run")
        self._hub, self._providers = hub, Providers(hub.workbench)
        self._tasks, self._looking = Tasks(self), Tasks(self)
        self.prices = PriceQuestions(lambda model: self._tasks.spawn(self._make_free(model)))
        self.providers_button = Button("Providers…", self._open_settings)
        self.trust = TrustOffer(lambda shown: self._tasks.spawn(self._trust(shown)))
        self.form = form = Form(self.prices, self.providers_button, self.trust)
        self.error = Prose("", "bad", most_lines=4)
        self.refusal, self._refused = Caution(), ""
        self._agents: list[AgentEntry] = []
        self.copying = CopyProgress()
        self.rejected.connect(self.copying.call_off)
        self.cancel = Button("Cancel", self.reject)
        self.start = Button("Start the run", self._submit, "primary")
        self.start.setToolTip("Ctrl+Enter")
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.start.click)
        footer = column(
            self.refusal, self.error, row(self.copying, None, self.cancel, self.start), margins=(20, 12, 20, 12)
        )
        self.setLayout(column(form, rule(), footer, gap=0, grow=form))
        self.resize(720, min(820, parent.height() - 40))
        form.folder.write(hub.preferences.folder)
        form.cap.write(hub.preferences.cap)
        self._prefill, self._filling = Prefill(form), False
        for field in (form.folder, form.model, form.roles, form.cap, form.life.budgets.money, form.autonomy):
            field.edited.connect(self._typed)
        for switch in (form.sandbox.no_network, form.sandbox.no_sandbox, form.life.standing):
            switch.toggled.connect(self._typed)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.form.goal.setFocus()
        self.form.life.triggers.offer(self._hub.runs)
        self._offer_models()
        self._tasks.spawn(self._try_sandbox())

    async def _try_sandbox(self) -> None:
        with suppress(*MENDABLE):  # the run's own status says what protects it
            self.form.sandbox.show_obstacle(await self._hub.call(lookup.sandbox_obstacle))

    def _offer_models(self) -> None:
        async def offer() -> None:
            hub, form = self._hub, self.form
            try:
                self._agents = agents = await hub.call(lambda: lookup.offered_agents(hub.workbench))
                names = await hub.call(lambda: lookup.offered_models(hub.workbench, hub.preferences.models, agents))
            except MENDABLE as error:
                self.error.say(str(error))
                return
            for choice in (form.names, *(fields.names for fields in form.roles.roles.values())):
                choice.offer(names)
            form.agent.offer(agents, next((name for name in names if not lookup.entry_for(name, agents)), ""))
            self._prefill.usual_model = hub.preferences.model or names[0]
            self._looking.replace(self._look_up())
            with suppress(*MENDABLE):
                form.equipment.offer(await hub.call(lambda: list_plugins(hub.workbench)))

        self._tasks.spawn(offer())

    def _typed(self) -> None:
        if not self._filling:
            self.error.say("")
            self._looking.replace(self._look_up(_TYPING_SECONDS))

    async def _take_defaults(self) -> Settings | None:
        hub, folder, named = self._hub, self.form.folder.text, self._prefill.named_models()
        try:
            found = await hub.call(lambda: lookup.defaults(hub.workbench, folder, named))
        except MENDABLE as error:
            self.trust.offer(None, str(error))
            return None
        self._filling = True
        try:
            self._prefill.fill(found)
        finally:
            self._filling = False
        self.trust.offer(found)
        keys = found.keys_from("environment", "project", "user")
        self.form.folder.hint.say(f"Filled in from the settings: {one_line(', '.join(keys), 300)}." if keys else "")
        return found.settings

    async def _trust(self, shown: Sequence[Withheld]) -> None:
        from workbench.client.setup.settings import SettingsBook

        hub, folder = self._hub, self.form.folder.text
        try:
            await hub.call(lambda: SettingsBook(hub.workbench, folder).trust(shown))
        except MENDABLE as error:
            self.error.say(str(error))
        self._looking.replace(self._look_up())

    async def _look_up(self, delay: float = 0) -> None:
        await asyncio.sleep(delay)
        settings = await self._take_defaults() or Settings()
        main, roles = self.form.roles.in_use(self.form.model.text)
        wishes, found = self.form.wishes(), lookup.Findings()
        self.form.show_agents(lookup.seated(roles, self._agents))
        with suppress(*MENDABLE):  # starting the run says what is wrong
            found = await self._hub.call(lambda: lookup.look_up(self._providers, main, roles, wishes, settings))
        self.form.model.hint.say(found.note, found.tone)
        self._offer_mend(found.lacks)
        self.refusal.say(found.refusal)
        self._refused = found.refusal
        self.prices.ask(list(found.unpriced))

    def _offer_mend(self, lacks: str) -> None:
        self.providers_button.setText(f"Add {lacks}…" if lacks else "Providers…")
        restyle(self.providers_button, "kind", "primary" if lacks else "plain")

    async def _make_free(self, model: str) -> None:
        try:
            await self._hub.call(lambda: self._providers.set_price(model, FREE))
        except MENDABLE as error:
            self.error.say(str(error))
        self._looking.replace(self._look_up())

    def _open_settings(self) -> None:
        provider = None
        with suppress(BadInput):
            provider = split_name(self.form.model.text)[0]
        dialog = SettingsDialog(self._hub, self, provider)
        dialog.finished.connect(lambda: self.error.say(""))
        dialog.finished.connect(self._offer_models)
        dialog.open()

    def _remember(self) -> None:
        """The person's own choices, for where the settings have none."""
        form, kept = self.form, self._hub.preferences
        kept.folder = form.folder.text
        kept.cap = form.cap.text if self._prefill.is_own(form.cap) else kept.cap
        kept.model = form.model.text if self._prefill.is_own(form.model) else kept.model

    def _submit(self) -> None:
        self.error.say("")
        self.start.setEnabled(False)
        self.start.setText("Starting…")
        self._tasks.spawn(self._start())

    async def _start(self) -> None:
        hub, form = self._hub, self.form
        try:
            self._looking.cancel()
            await self._look_up()
            spec = form.spec(hub.workbench.home)
            if self._refused:
                raise BadInput("The run was not started, for the reason above.")
            capped = spec.limits.max_nano_usd or (spec.standing and spec.standing.max_nano_usd)
            prices = self.prices.answers(required=bool(capped))
            self.copying.begin(shown=bool(spec.copy))
            run = await hub.call(lambda: lookup.start(hub.workbench, spec, prices, self.copying.note))
        except WrongField as wrong:
            form.point_at(wrong.field)
        except MENDABLE as error:
            self.error.say(str(error))
        else:
            self.copying.end()
            self._remember()
            hub.open(run.id)
            self.accept()
        self.copying.end()
        self.start.setEnabled(True)
        self.start.setText("Start the run")
