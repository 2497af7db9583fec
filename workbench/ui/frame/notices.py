"""Strips above the centre."""

from PySide6.QtWidgets import QFrame, QWidget

from workbench.client import Run
from workbench.client.describe import Tone
from workbench.core.summary import Summary
from workbench.core.text import count, one_line
from workbench.ui.hub import Hub
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Prose


class Notice(QFrame):
    def __init__(self, name: str, tone: Tone, *buttons: QWidget) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.words, self.dismiss = Prose(most_lines=4), Button("Dismiss", self.hide)
        middle = column(None, self.words, None, gap=0)
        content = row(
            Glyph("check" if tone == "good" else "alert", tone),
            middle,
            *buttons,
            self.dismiss,
            margins=(12, 7, 8, 7),
            grow=middle,
        )
        card = boxed(content, "callout")
        card.setProperty("wash", tone)
        self.setLayout(column(card, margins=(12, 10, 12, 0)))
        self.hide()

    def say(self, text: str) -> None:
        self.words.say(text)
        self.show()


class DamageNotice(Notice):
    """For as long as a run is open of which a part cannot be read."""

    def __init__(self, hub: Hub) -> None:
        super().__init__("Damage", "bad")
        self._hub = hub
        self._told: tuple[str, str] | None = None  # so that it stays dismissed
        hub.runs_changed.connect(self._update)

    def _update(self) -> None:
        run = self._hub.roster.get(self._hub.session.run.id) if self._hub.session else None
        told, self._told = self._told, (run.id, run.trouble_detail or "") if run and run.trouble else None
        if not self._told:
            self.hide()
        elif self._told != told:
            self.say(f"Not all of this run can be read. {self._told[1]}")


class ResumeOffer(Notice):
    """Runs that were found interrupted at launch. None is resumed unasked, since it would spend money."""

    def __init__(self, hub: Hub) -> None:
        self.resume = Button("Resume", self._resume, "primary")
        super().__init__("Interrupted runs", "attention", self.resume)
        self._hub = hub
        self._offered: list[Summary] = []
        hub.first_listed.connect(self._offer)
        hub.runs_changed.connect(self._update)
        self.dismiss.clicked.connect(self._withdraw)

    def _offer(self) -> None:
        self._offered = self._hub.roster.interrupted
        self._update()

    def _withdraw(self) -> None:
        self._offered = []
        self.hide()

    def _update(self) -> None:
        if not self._offered:
            return
        still = {run.id for run in self._hub.roster.interrupted if run.reason == "paused"}
        still -= self._hub.unreadable.keys()
        self._offered = runs = [run for run in self._offered if run.id in still]
        if [run.id for run in runs] in ([], [self._hub.selected]):  # the open run's own banner offers it
            self.hide()
            return
        titles = ", ".join(f"“{one_line(run.title, 40)}”" for run in runs[:3]) + (", …" if len(runs) > 3 else ".")
        self.resume.setText("Resume all" if len(runs) > 1 else "Resume")
        self.say(f"{count(len(runs), 'run')} {'were' if len(runs) > 1 else 'was'} interrupted: {titles}")

    def _resume(self) -> None:
        for run in reversed(self._offered):  # oldest first, as they queued for their folders
            self._hub.tell(run.id, Run.resume)
        self._withdraw()
