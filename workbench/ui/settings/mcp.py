"""MCP servers: yours, and those that the project's own file names."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.api.tools import Offer
from workbench.client.describe import Tone
from workbench.client.setup.mcp import McpServers, ServerReport, Status
from workbench.core.text import count, visible
from workbench.ui.hub import Hub
from workbench.ui.settings.mcp_forms import AddServer, RemoveServer, TrustFile
from workbench.ui.settings.page import ListPage
from workbench.ui.tasks import MENDABLE
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold
from workbench.ui.widgets.form import Caution, FormDialog
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.marks import Pill
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, code

_ABOUT = (
    "Servers run outside the sandbox, with your rights. The auditor gets only their read-only tools. "
    "A run takes a change up at its next turn."
)
_NONE = "A server gives the agents more tools, such as a database or an issue tracker. Add one below."
_STATUS: dict[Status, tuple[str, Tone]] = {
    "untested": ("Not tested", "quiet"),
    "ready": ("Ready", "good"),
    "failed": ("Failed", "bad"),
    "untrusted": ("Not trusted", "attention"),
    "disabled": ("Disabled", "quiet"),
    "replaced": ("Replaced by a later file's", "quiet"),
}


class McpPage(ListPage):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub, _ABOUT)
        self.cards: dict[str, QWidget] = {}
        self._reports: list[ServerReport] = []
        self._tested: dict[ServerReport, ServerReport | None] = {}  # None while it starts
        self._unfolded: set[str] = set()
        self.add = Button("Add a server…", self._add, glyph="plus")
        self.test = Button("Test all", lambda: self._test(*self._reports))
        self.test.setToolTip("Starts each trusted server, lists its tools and ends it")
        self.arrange(row(self.add, self.test, None))

    async def read(self) -> list[QWidget]:
        self._reports, problems = await self.hub.call(lambda: ((found := self._servers()).read(), found.problems()))
        self.test.setEnabled(any(report.status == "untested" for report in self._reports))
        parts: list[QWidget] = list(map(Caution, problems))
        self.cards = {}
        for file in dict.fromkeys(report.file for report in self._reports):
            reports = [report for report in self._reports if report.file == file]
            parts.append(self._heading(file, reports))
            for report in reports:
                parts.append(card := self._card(report))
                self.cards[report.name] = card
        return parts or [Blank("plug", "No server is set up", _NONE)]

    def _servers(self) -> McpServers:
        hub = self.hub
        project = hub.project()
        return McpServers(hub.workbench, run=hub.session.run if hub.session and project else None, project=project)

    def _heading(self, file: Path, reports: list[ServerReport]) -> QWidget:
        scope, path = reports[0].scope, Elided(str(file), "quiet", SMALL)
        parts: list[Part] = [
            Label({"user": "Yours", "project": "The project's"}.get(scope, "This run's"), bold=True),
            path,
        ]
        if reports[0].status == "untrusted":
            trust = partial(TrustFile, self.hub, self, self._servers, reports)
            parts.append(Button("Review and trust…", lambda: self._open(trust())))
        elif scope == "project":
            parts.append(
                Button("Stop trusting", lambda: self.change(lambda: self._servers().trust(file, trusted=False)), "link")
            )
        return boxed(row(*parts, margins=(0, 4, 0, 0), grow=path), "clear")

    def _card(self, known: ServerReport) -> QWidget:
        report, status = self._tested.get(known) or known, Pill()
        starting = known in self._tested and self._tested[known] is None
        status.say(*(("Starting…", "quiet") if starting else _STATUS[report.status]))
        top: list[Part] = [Elided(report.name, bold=True), status]
        top += [Label(f"For the {report.roles[0]} alone", "quiet", SMALL)] if len(report.roles) == 1 else []
        top.append(None)
        if known.status == "untested" and not starting:
            top.append(Button("Test", partial(self._test, known), "link"))
        if report.scope == "user":
            top.append(Button("Remove…", lambda: self._open(RemoveServer(self.hub, self, report)), "link"))
        parts: list[Part] = [row(*top), code(visible(report.runs), 3), Prose(report.problem, "bad", most_lines=6)]
        if report.status == "ready":
            parts.append(self._tools(report))
        return boxed(column(*parts, gap=6, margins=(12, 8, 12, 10)), "card")

    def _tools(self, report: ServerReport) -> Fold:
        title = f"{count(len(report.tools), 'tool')}, {sum(tool.read_only for tool in report.tools)} read-only"
        fold = Fold(title, lambda: boxed(column(*map(_tool, report.tools), gap=4), "clear"))
        fold.header.clicked.connect(lambda: self._unfolded.symmetric_difference_update({report.name}))
        if report.name in self._unfolded:
            fold.set_open(True)
        return fold

    def _add(self) -> None:
        self._open(AddServer(self.hub, self))

    def _open(self, form: FormDialog) -> None:
        form.finished.connect(self.reload)
        form.open()

    def _test(self, *reports: ServerReport) -> None:
        async def test(known: ServerReport) -> None:
            try:
                found = await self.hub.call(lambda: self._servers().test([known.name]))
                self._tested[known] = next((each for each in found if each.file == known.file), known)
            except MENDABLE as error:
                self._tested[known] = replace(known, status="failed", problem=str(error))
            self.reload()

        for known in reports:
            if known.status == "untested" and self._tested.get(known, known):
                self._tested[known] = None
                self.tasks.spawn(test(known))
        self.reload()


def _tool(tool: Offer) -> QWidget:
    name, mark = Elided(tool.name.split("__", 2)[-1]), Label("Read-only" * tool.read_only, "good", SMALL)
    name.setFixedWidth(200)
    mark.setFixedWidth(70)
    about = Elided(tool.description, "quiet", SMALL)
    return boxed(row(name, mark, about, margins=(22, 0, 0, 0), grow=about), "clear")
