"""The doctor's findings by area, each as soon as its check has finished."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from workbench.client.doctor import AREAS, Check, Finding, Status, conclusion, examine, plan_checks
from workbench.ui.hub import Hub
from workbench.ui.looks import Look
from workbench.ui.settings.dialog import SettingsDialog
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.theme import LEAD, ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import boxed, column, empty, row, rule
from workbench.ui.widgets.marks import Bar, Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, Worded, caption

_LOOKS: dict[Status, Look] = {
    "ok": Look("verified", "OK", "good"),
    "absent": Look("open", "Optional", "quiet"),
    "warning": Look("alert", "Warning", "attention"),
    "problem": Look("failed", "Problem", "bad"),
}
_CHECKING = Look("clock", "", "quiet")


class DoctorDialog(QDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Doctor")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._hub, self._tasks = hub, Tasks(self)
        self.findings: list[Finding] = []
        self.outcome, self._glyph = Prose(font=ui_font(LEAD, bold=True)), Glyph("clock", "quiet", 22)
        self._scope, self._areas = Elided("", "quiet", SMALL), column(gap=6)
        self.again, close = Button("Check again", self._begin), Button("Close", self.reject, "primary")
        self.copy, self._bar = Button("Copy the report", self._copy), Bar(3)
        words = column(self.outcome, self._scope, self._bar, gap=2)
        top = row(self._glyph, words, gap=12, margins=(20, 14, 20, 12), grow=words)
        footer = row(
            Button("Settings…", self._open_settings), self.copy, None, self.again, close, margins=(20, 12, 20, 12)
        )
        body = Scroller(self._areas, margins=(20, 4, 20, 14))
        self.setLayout(column(top, rule(), body, rule(), footer, gap=0, grow=body))
        self.resize(820, min(760, parent.height() - 40))
        self.finished.connect(self._tasks.cancel)
        close.setFocus()
        self._begin()

    def _begin(self) -> None:
        self.findings = []
        self.again.setEnabled(False)
        self.copy.setText("Copy the report")
        self._bar.fill([])
        self._bar.show()
        self._say(_CHECKING, "Checking…")
        empty(self._areas)
        self._tasks.replace(self._examine())

    async def _examine(self) -> None:
        hub = self._hub
        try:
            project = await hub.call(hub.project)
            self._scope.setText("No check spends tokens." + f" Also checked: the files of {project}" * bool(project))
            checks = await hub.call(lambda: plan_checks(hub.workbench, project))
        except MENDABLE as error:
            self._say(_LOOKS["problem"], str(error))
        else:
            places = self._lay_out(checks)
            async for check, findings in examine(checks):
                self.findings += findings
                empty(place := places.pop(check))
                for each in findings:
                    place.addWidget(_line(_LOOKS[each.status], each.name, each.detail, each.mend))
                self._say(_CHECKING, f"Checking… {len(checks) - len(places)} of {len(checks)} done")
                self._bar.fill([(1 - len(places) / len(checks), "person")])
            seen = {finding.status for finding in self.findings}
            worst: Status = "problem" if "problem" in seen else "warning" if "warning" in seen else "ok"
            self._say(_LOOKS[worst], conclusion(self.findings))
        self._bar.hide()
        self.again.setEnabled(True)

    def _copy(self) -> None:
        found = sorted(self.findings, key=lambda each: list(AREAS).index(each.area))
        lines = (f"{_LOOKS[each.status].word}: {each.name}. {each.detail} {each.mend}".rstrip() for each in found)
        QGuiApplication.clipboard().setText("\n".join([self.outcome.toPlainText(), *lines]))
        self.copy.setText("Copied")

    def _lay_out(self, checks: list[Check]) -> dict[Check, QVBoxLayout]:
        """Each has its place from the start, so that the order is always the same."""
        places = {check: column(_line(_CHECKING, check.name, "Checking…"), gap=6) for check in checks}
        for area, title in AREAS.items():
            if own := [place for check, place in places.items() if check.area == area]:
                self._areas.addLayout(column(caption(title), *own, gap=6, margins=(0, 10, 0, 0)))
        return places

    def _say(self, look: Look, text: str) -> None:
        self._glyph.change(look.icon, look.tone)
        self.outcome.say(text)

    def _open_settings(self) -> None:
        dialog = SettingsDialog(self._hub, self)
        dialog.finished.connect(self._begin)
        dialog.open()


def _line(look: Look, name: str, detail: str, mend: str = "") -> QWidget:
    word, title = Label(look.word, look.tone), Elided(name)
    word.setFixedWidth(word.fontMetrics().horizontalAdvance("Optional") + 10)
    title.setFixedWidth(140)
    quiet = look.tone == "quiet"
    advice = Worded(mend, "quiet" if quiet or look.tone == "good" else look.tone, ui_font(SMALL))
    words = column(Worded(detail, "quiet" if quiet else "plain", most_lines=6), advice, gap=1)
    line = row(glyph := Glyph(look.icon, look.tone), word, title, words, grow=words)
    for part in (glyph, word, title):
        line.setAlignment(part, Qt.AlignmentFlag.AlignTop)
    return boxed(line, "clear")
