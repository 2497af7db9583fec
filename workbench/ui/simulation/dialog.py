"""Starts `workbench simulate` and shows its report. It has a process of its own, since it keeps a core busy."""

import re

from PySide6.QtCore import QIODevice, QProcess, QProcessEnvironment, Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.evaluate.simulation.report import Report
from workbench.evaluate.simulation.scenario import bundled
from workbench.evaluate.simulation.words import findings
from workbench.system import itself, signals
from workbench.ui.hub import Hub
from workbench.ui.looks import compact
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.chart import Chart, Plot
from workbench.ui.widgets.choosers import choose_file
from workbench.ui.widgets.fields import Choice, Field, line
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import Label, Prose, caption

_ABOUT = "The real engine lives through a scenario's events on a virtual clock. A real model's calls cost real money."
_SCENARIO = "A bundled one, or a TOML file of your own. “year” is a year of looking after a greenhouse."


class SimulationDialog(QDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Simulate")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._hub, self._said = hub, ""
        self.report: Report | None = None
        self.scenario = Choice(bundled(), "A scenario's file")
        self.scenario.setCurrentIndex(0)
        self.model, self.judge = line("Leave empty for the scenario's script"), line("Optional, for its rubric")
        self.cap = line("In dollars", "5.00", 120)
        self._form = boxed(
            column(
                Field("Scenario", self.scenario, Button("Choose…", self._choose), hint=_SCENARIO),
                Field("Model", self.model, hint="As PROVIDER:NAME. The script needs no key, and costs nothing."),
                Field("Judge model", self.judge),
                Field("Cap in dollars", self.cap, hint="For the model's calls. The judge's are not counted."),
            )
        )
        self.status, self._bar = Prose("", "quiet", most_lines=12), Bar()
        self.outcome = Label(bold=True)
        self._memory, self._tokens = Chart("Size of the memory", "Day", 130), Chart("Tokens so far", "Day", 130)
        memory, tokens = (
            column(caption("Memory, in characters"), self._memory),
            column(caption("Tokens so far"), self._tokens),
        )
        self._charts = boxed(row(memory, tokens, gap=16))
        self.start, self.cancel = Button("Simulate", self._start, "primary"), Button("Close", self.reject)
        self.show_run = Button("Open the run", self._open)
        self._result = boxed(column(rule(), self.outcome, gap=10))
        head = (Label("Simulate a long-lived agent", scale=TITLE, bold=True), Prose(_ABOUT, "quiet"))
        buttons = row(self.show_run, None, self.cancel, self.start)
        parts = (*head, self._form, self._bar, self._result, self.status, self._charts, None, buttons)
        self.setLayout(column(*parts, gap=10, margins=(20, 18, 20, 16)))
        self._process = QProcess(self)
        self._process.readyReadStandardError.connect(self._hear)
        self._process.finished.connect(self._finished)
        self._process.errorOccurred.connect(self._failed)
        self._present(working=False)
        self.resize(680, self.heightForWidth(680))

    def reject(self) -> None:
        """It stays until the simulation has ended its run."""
        if self._process.state() == QProcess.ProcessState.NotRunning:
            super().reject()
        elif pid := self._process.processId():  # none while it is being started
            self.status.say("Ending its run…", "quiet")
            signals.ask_to_stop(pid)

    def _choose(self) -> None:
        choose_file(self, "Choose a scenario", self.scenario.setCurrentText, kinds="Scenarios (*.toml)")

    def _start(self) -> None:
        model, workbench = self.model.text().strip(), self._hub.workbench
        flags = {"model": model, "judge-model": self.judge.text().strip(), "max-usd": model and self.cap.text().strip()}
        environment = QProcessEnvironment()
        for name, value in (workbench.link.environ | {"WORKBENCH_HOME": str(workbench.home.root)}).items():
            environment.insert(name, value)
        self._process.setProcessEnvironment(environment)
        words = ["simulate", "--json", "--progress", *(f"--{name}={value}" for name, value in flags.items() if value)]
        program, *arguments = itself.command("workbench", *words, "--", self.scenario.currentText().strip())
        self.report, self._said = None, ""
        self.status.say("Starting…", "quiet")
        self._bar.fill([])
        self._present(working=True)
        self._process.start(program, arguments, QIODevice.OpenModeFlag.ReadWrite | QIODevice.OpenModeFlag.Text)

    def _hear(self) -> None:
        self._said = (self._said + bytes(self._process.readAllStandardError().data()).decode(errors="replace"))[-4000:]
        if days := re.findall(r"Day (\d+) of (\d+)\n", self._said):
            day, last = map(int, days[-1])
            self.status.say(f"Day {day} of {last}", "quiet")
            self._bar.fill([(min(1, day / last), "person")])

    def _failed(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:  # `finished` follows any other
            self.status.say(f"{self._process.program()} did not start: {self._process.errorString()}", "bad")
            self._present(working=False)

    def _finished(self) -> None:
        if printed := bytes(self._process.readAllStandardOutput().data()):
            self.report = report = Report.model_validate_json(printed)
            self.outcome.say(*(("It missed nothing", "good") if report.passed else ("It fell short", "attention")))
            self.status.say("\n".join(findings(report)), "plain")
            self._memory.draw(Plot(line=tuple((day.day, day.memory_characters) for day in report.days)), _amount)
            self._tokens.draw(Plot(line=tuple((day.day, day.tokens) for day in report.days)), _amount)
        else:
            problem = re.sub(r"(?m)^(Day \d+ of \d+\n|workbench: )", "", self._said).strip()
            self.status.say(problem or "Cancelled.", "bad" if problem else "quiet")
        self._present(working=False)

    def _present(self, *, working: bool) -> None:
        for part, shown in (
            (self._bar, working),
            (self._charts, self.report),
            (self._result, self.report),
            (self.show_run, self.report),
        ):
            part.setVisible(bool(shown))
        self._form.setEnabled(not working)
        self.start.setEnabled(not working)
        self.cancel.setText("Cancel" if working else "Close")
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _open(self) -> None:
        assert self.report
        self._hub.open(self.report.run)
        self.accept()


def _amount(value: float) -> str:
    return compact(round(value))
