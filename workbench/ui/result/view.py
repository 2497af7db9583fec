"""The answer, which is made from verified state alone, and the files that the run changed."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.describe import cost_words
from workbench.core.events import RunEnded
from workbench.core.results import FileChange
from workbench.core.text import count, one_line
from workbench.core.verdicts import CLAIM
from workbench.ui.changes.files import change_look, load_diff
from workbench.ui.diff.view import DiffView
from workbench.ui.looks import run_look
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.theme import TITLE, mono_font, ui_font
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold, Scroller
from workbench.ui.widgets.layout import Part, boxed, column, empty, row
from workbench.ui.widgets.marks import Glyph, Ink, beside
from workbench.ui.widgets.text import SMALL, Label, Prose, Worded, caption, tip

_MOST_FILES, _OPEN_FILES, _MOST_LINES, _TALLEST_DIFF = 40, 4, 60, 480
_MARKS: dict[str, tuple[str, Ink]] = {
    "Verified": ("check", "good"),
    "Worth knowing": ("alert", "attention"),
    CLAIM: ("claim", "claim"),
}
_NOT_ENDED = "Its result will stand here, made only from what was verified. Until then, Changes shows the work so far."


class ResultPanel(Panel):
    all_changes_wanted = Signal()

    def __init__(self) -> None:
        super().__init__("Result")
        self.files: dict[str, QWidget] = {}
        self._ended: RunEnded | None = None
        self._tasks = Tasks(self)
        self._answer, self._files = column(gap=16), column(gap=8)
        self._none = Blank(
            "flag",
            "The run has not ended",
            _NOT_ENDED,
            Button("See the changes", self.all_changes_wanted.emit),
            snug=True,
        )
        self._scroller = Scroller(self._answer, self._files, gap=16, margins=(16, 16, 16, 16))
        self.setLayout(column(self._none, self._scroller))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def clear(self) -> None:
        self._tasks.cancel()
        self._ended, self.files = None, {}
        empty(self._answer)
        empty(self._files)
        self._none.show()
        self._scroller.hide()
        self._scroller.to_top()

    def present(self, session: RunSession) -> None:
        state = session.state
        if state.ended == self._ended or not self.isVisible():
            return
        self.clear()
        self._ended = state.ended
        if not state.ended:
            return
        self._none.hide()
        self._scroller.show()
        self._answer.addWidget(_headline(session, state.ended))
        for title, lines in state.ended.answer.sections():
            self._answer.addWidget(_section(title, lines))
        if state.first_tree and state.tree:
            self._tasks.spawn(self._list_files(session.run, (state.first_tree, state.tree)))

    async def _list_files(self, run: Run, trees: tuple[str, str]) -> None:
        try:
            changes = await in_thread(lambda: run.changes(*trees))
        except MENDABLE as error:
            self._files.addWidget(
                Prose(f"The changed files cannot be listed. {error} Open Changes to try again.", "bad")
            )
            return
        self._files.addWidget(caption(count(len(changes), "changed file") if changes else "No file changed"))
        for change in changes[:_MOST_FILES]:
            diff = partial(self._diff, run, trees, change.path)
            self.files[change.path] = diff() if len(changes) <= _OPEN_FILES else _file(change, diff)
            self._files.addWidget(self.files[change.path])
        if len(changes) > _MOST_FILES:
            self._files.addLayout(row(Button("See all of them", self.all_changes_wanted.emit, "link"), None))

    def _diff(self, run: Run, trees: tuple[str, str], path: str) -> QWidget:
        view = DiffView()
        view.setFixedHeight(60)

        async def load() -> None:
            await load_diff(view, run, trees, path)
            view.fit_rows(_TALLEST_DIFF)

        self._tasks.spawn(load())
        return boxed(column(view, margins=(2, 2, 2, 2)), "card")


def _headline(session: RunSession, ended: RunEnded) -> QWidget:
    summary, look = session.summary, run_look(session.summary)
    facts = [count(summary.round, "round"), f"{summary.nodes_verified} of {count(summary.nodes, 'plan node')} verified"]
    facts.append("scripted model" if summary.scripted else cost_words(summary.usage))
    copy = Button("Copy", lambda: QGuiApplication.clipboard().setText(ended.answer.text()), "flat", "copy")
    copy.setToolTip("Copy the whole answer as text")
    headline = Prose(ended.answer.headline, font=ui_font(TITLE, bold=True))
    words = column(headline, Prose(" · ".join(facts), "quiet", ui_font(SMALL)), gap=4)
    content = beside(Glyph(look.icon, look.tone, 24), words, gap=10)
    card = boxed(row(content, column(copy, None), margins=(14, 12, 10, 12), grow=content), "callout")
    card.setProperty("wash", look.tone)
    return card


def _section(title: str, lines: tuple[str, ...]) -> QWidget:
    glyph, tone = _MARKS.get(title, ("shield", "auditor"))
    parts: list[Part] = [beside(Glyph(glyph, tone, 14), Worded(line)) for line in lines[:_MOST_LINES]]
    if rest := lines[_MOST_LINES:]:
        parts.append(Prose(f"And {len(rest):,} more, which Copy includes.", "quiet"))
    return boxed(column(caption(title), *parts, gap=6))


def _file(change: FileChange, diff: partial[QWidget]) -> Fold:
    look = change_look(change)
    path = one_line(change.path, 4096)
    fold = Fold(path if len(path) < 60 else f"…{path[-58:]}", diff, Label(look.word, look.tone, SMALL))
    fold.header.setFont(mono_font())
    fold.header.setToolTip(tip(change.path))
    return fold
