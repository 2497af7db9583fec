"""The Files tab: the tree, one file, and what stands behind its current line."""

from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal

from workbench.client import Run
from workbench.client.history import past
from workbench.client.history.blame import Blame, blame
from workbench.core.state import State
from workbench.core.text import one_line
from workbench.store.log.index import next_mark
from workbench.ui.ahead import AheadPanel
from workbench.ui.files.source import SourceView, origin_look
from workbench.ui.files.tree import FileTree, Item, read_items
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided

_CHOOSE = "Choose a file to read it as it was at the cursor, with the call behind each line."


class _Found(NamedTuple):
    listed: tuple[str, frozenset[str]]  # the snapshot, and its open folders
    items: list[Item] | None  # None: as shown
    read: tuple[str, list[int | None]]  # the path, and the last steps that bear on it
    blame: Blame | None


class FilesPanel(AheadPanel[_Found]):
    diff_wanted = Signal(int, int, str)  # between two events, of a path

    def __init__(self) -> None:
        super().__init__("Files")
        self.path = ""
        self._listed: object = None
        self._read: object = None
        self._loading = Reload(self, self._load)
        self.tree, self.source, self.name = FileTree(), SourceView(), Elided(scale=SMALL, bold=True)
        self._glyph, self.call, self.contract = Glyph("clock", size=14), Elided(), Elided("", "quiet", SMALL)
        self.links = {
            name: Button(name, partial(self._follow, name), "link") for name in ("Call", "Contract", "Verdict", "Diff")
        }
        what = row(self._glyph, self.call, *self.links.values(), gap=4, grow=self.call)
        about = column(what, self.contract, gap=1, margins=(10, 5, 8, 6))
        self.call.setMinimumHeight(self.links["Call"].sizeHint().height())
        title = row(self.name, margins=(10, 6, 10, 5))
        reading = boxed(column(title, rule(), self.source, rule(), about, gap=0, grow=self.source))
        side = boxed(column(self.tree, margins=(4, 6, 0, 0)))
        self.setLayout(column(split(Qt.Orientation.Horizontal, side, reading, sizes=[175, 465], grow=reading)))
        self.tree.chosen.connect(self.open)
        self.tree.opened_changed.connect(self.refresh)
        self.source.current_changed.connect(self._explain)

    def open(self, path: str) -> None:
        self.path = path
        self.tree.opened |= {path, *map(str, PurePosixPath(path).parents)}
        if found := self.tree.rows.get(path):
            self.tree.setCurrentItem(found)
        self.refresh()

    def clear(self) -> None:
        self._loading.cancel()
        self.path, self._listed, self._read, self.tree.opened = "", None, None, set()
        self.tree.list_items([], "")
        self._say(_CHOOSE)

    def present(self, session: RunSession) -> None:
        if not self.isVisible():
            return
        path, opened, first = self.path, frozenset(self.tree.opened), session.present.state.first_tree
        self._ahead.read = partial(self._read_ahead, path, opened, first) if path and first else None
        if (found := self._ahead.take(session)) and (found.read[0], found.listed[1]) == (path, opened):
            if found.items is not None:
                self._listed = found.listed
                self.tree.list_items(found.items, path)
            if found.blame:
                self._read = found.read
                self._show_file(found.blame)
        self._loading.request()  # it has nothing to do, unless an earlier reading was under way

    def _read_ahead(self, path: str, opened: frozenset[str], first: str, run: Run, state: State) -> _Found:
        listed, read = (state.tree or first, opened), (path, _steps(run, state.seq))
        items = read_items(run.objects, listed[0], first, opened) if listed != self._listed else None
        return _Found(listed, items, read, blame(run, path, state.seq) if read != self._read else None)

    def _show_file(self, file: Blame) -> None:
        self.source.show_file(file)
        self.name.setText(file.path)
        self._explain()

    async def _load(self) -> None:
        if (session := self.session) is None:
            return
        run, seq, first = session.run, session.seq, session.present.state.first_tree
        if not first:
            self._say("The run has not looked at its files yet.")
            return
        tree = session.state.tree or first
        try:
            if not self.path and (latest := await in_thread(lambda: _last_changed(run, seq))) and not self.path:
                self.open(latest)
            if (listed := (tree, opened := frozenset(self.tree.opened))) != self._listed:
                self.tree.list_items(await in_thread(lambda: read_items(run.objects, tree, first, opened)), self.path)
                self._listed = listed
            if not (path := self.path):
                self._say(_CHOOSE)
            elif (read := (path, _steps(run, seq))) != self._read:
                self._read = read
                self._show_file(await in_thread(lambda: blame(run, path, seq)))
                self._read = read  # again, as one that was read ahead may have been shown meanwhile
        except MENDABLE as error:
            self._say(str(error))

    def _say(self, message: str) -> None:
        self.name.setText(self.path or "No file is open")
        self.source.show_message(message)
        self._explain()

    def _explain(self) -> None:
        origin = self.source.origin
        self._glyph.setVisible(origin is not None)
        for name, link in self.links.items():
            link.setVisible(self._target(name) is not None)
        if origin is None:
            self.call.setText("")
            self.contract.setText("Choose a line to see the call, contract and verdict behind it.")
            return
        look = origin_look(origin)
        self._glyph.change(look.icon, look.tone)
        self.call.setText(f"Line {self.source.current}: {origin.title}")
        self.links["Call"].setText("Call" if origin.by == "call" else "Event")
        facts = [look.word, f"round {origin.round}", f"{origin.node}: {one_line(origin.contract or '', 200)}"]
        told = {"call": " · ".join(facts), "start": "No step of this run has changed this line."}
        self.contract.setText(told.get(origin.by, f"Noticed at event {origin.seq}, in round {origin.round}."))

    def _target(self, link: str) -> int | None:
        origin = self.source.origin
        return (
            {"Contract": origin.contract_seq, "Verdict": origin.verdict_seq}.get(link, origin.seq) if origin else None
        )

    def _follow(self, link: str) -> None:
        if self.session and (origin := self.source.origin) and (seq := self._target(link)):
            if link == "Diff":
                self.diff_wanted.emit(seq - 1, seq, origin.path)
            else:
                self.session.reveal.emit(seq)


def _steps(run: Run, seq: int) -> list[int | None]:
    """The same files may have other origins, and a verdict changes the margin."""
    return [next_mark(run.log, mark, seq + 1, forward=False) for mark in ("files", "passed", "failed")]


def _last_changed(run: Run, seq: int) -> str:
    step = next_mark(run.log, "files", seq + 1, forward=False)
    changes = run.changes(*trees) if step and (trees := past.of_call(run, step)) else []
    return next((each.path for each in changes if each.change != "deleted" and not each.path.endswith(".git")), "")
