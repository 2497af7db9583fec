"""Changes what wakes a run, and its budgets for each period. Only what the person changed here is sent."""

from contextlib import closing

from PySide6.QtWidgets import QWidget

from workbench.client.lasting import agenda
from workbench.core.commands import SetAgenda
from workbench.core.state import State
from workbench.ui.agenda.fields import PeriodFields, TriggerFields
from workbench.ui.hub import Hub
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import rule
from workbench.ui.widgets.text import Prose


class AgendaEditor(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, run_id: str, state: State) -> None:
        super().__init__(hub, parent, "The run's agenda", "Apply")
        self._run_id, self._config = run_id, state.config
        self.triggers = TriggerFields(state.config.triggers, state.config.zone, state.config.workspace)
        self.triggers.offer([run for run in hub.runs if run.id != run_id])
        self.budgets = PeriodFields(state.config.standing) if state.config.standing else None
        about = Prose(f"These wake it when it sleeps. Its time zone is {state.config.zone}.", "quiet")
        self.arrange(about, self.triggers, *((rule(), self.budgets) if self.budgets else ()), width=660)

    def prepare(self) -> Call:
        config, workbench, run_id = self._config, self.hub.workbench, self._run_id
        triggers = self.triggers.triggers(config.workspace)
        standing = self.budgets.standing() if self.budgets else None
        command = SetAgenda(
            triggers=None if triggers == config.triggers else triggers,
            standing=None if standing == config.standing else standing,
        )

        def send() -> None:
            if command != SetAgenda():
                with closing(workbench.run(run_id)) as run:
                    agenda.send(run, command)

        return send
