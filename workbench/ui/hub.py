"""What the window has before it: the runs of a home, and the one that is open."""

import asyncio
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import ParamSpec, TypeVar

from PySide6.QtCore import QObject, Signal

from workbench.client import Run, Workbench
from workbench.client.processes import background
from workbench.core.summary import Summary
from workbench.store.database import Newer, salvage_words
from workbench.store.input_files import typed_path
from workbench.ui.preferences import Preferences
from workbench.ui.roster import Roster
from workbench.ui.session import RunSession, read
from workbench.ui.tasks import MENDABLE, Reload, Tasks, in_thread

P = ParamSpec("P")
T = TypeVar("T")
_LIST_SECONDS = 1.0
_PROGRESS = ("last_seq", "updated_at", "round", "usage", "usage_by_role")


class Hub(QObject):
    runs_changed = Signal()
    first_listed = Signal()
    session_changed = Signal(object)  # a RunSession, or None
    opening = Signal(object)  # a Run, before its state is read
    problem = Signal(str)

    def __init__(self, workbench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self.workbench = workbench
        self.preferences = Preferences.load(workbench.home)
        self.roster = self._indexed = Roster([])  # as shown, and as the index last had it
        self.selected: str | None = None
        self.session: RunSession | None = None
        self.unreadable: dict[str, str] = {}  # by run: why it cannot be opened
        self.newer_home = ""  # why no run can be, if a later version has written the data folder
        self._listed, self._list_problem = False, ""
        self._salvaged: set[Path] = set()  # damaged control databases that the person has been told of
        self._ready = asyncio.Event()
        self._tasks, self._opening, self._listing = Tasks(self), Tasks(self), Reload(self, self._list)

    @property
    def runs(self) -> list[Summary]:
        """Newest first. Whoever hears of each change should ask `roster` instead of going through them all."""
        return self.roster.runs

    def start(self, environment: Callable[[], Mapping[str, str]] | None = None) -> None:
        """`environment` may be slow. Whatever starts or steers a run waits for it; reading does not."""
        self._tasks.spawn(self._adopt(environment))
        self._tasks.spawn(self._keep_listing())

    def rouse_service(self) -> None:
        """After a restart, nobody wakes until it runs."""

        def done(problem: str) -> None:
            if problem:
                self.problem.emit(f"The service did not start, so no sleeper wakes. {problem}")

        self.attempt(lambda: background.start_if_needed(self.workbench), done)

    def close(self) -> None:
        for work in (self._tasks, self._opening, self._listing):
            work.cancel()
        if self.session:
            self.session.close()
        self.save_preferences()

    def save_preferences(self) -> None:
        if not self.newer_home:
            self.preferences.save(self.workbench.home)

    def project(self) -> str | None:
        """The folder of the open run, or else of the last one started, if it is still there."""
        folder = self.session.state.config.project if self.session else self.preferences.folder
        return str(path) if folder.strip() and os.path.isdir(path := typed_path(folder)) else None

    async def call(self, call: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        await self._ready.wait()
        return await in_thread(call, *args, **kwargs)

    def open(self, run_id: str) -> None:
        if run_id != self.selected or run_id in self.unreadable:
            self.selected = run_id
            self._opening.replace(self._open(run_id))

    def steer(self, command: Callable[[Run], object], done: Callable[[str], None] | None = None) -> None:
        """Tells the open run. `done` gets why that failed, or "" if it did not."""
        if (session := self.session) and session.live:
            self.attempt(lambda: command(session.run), done)

    def tell(self, run_id: str, command: Callable[[Run], object], done: Callable[[str], None] | None = None) -> None:
        """As `steer`, for any run."""

        def send() -> None:
            with closing(self.workbench.run(run_id)) as run:
                command(run)

        self.attempt(send, done)

    def delete(self, run_id: str) -> None:
        was_open = run_id == self.selected

        def done(problem: str) -> None:
            if problem:
                self.problem.emit(problem)
            if was_open and self.selected is None and self.workbench.home.log(run_id).exists():
                self.open(run_id)

        if was_open:
            self.let_go()
        self.attempt(lambda: self.workbench.delete(run_id), done)

    def let_go(self) -> None:
        """Closes the open run, as before it is deleted."""
        self._opening.cancel()
        self.selected = None
        self._show(None)

    def attempt(self, call: Callable[[], object], done: Callable[[str], None] | None = None) -> None:
        self._tasks.spawn(self._attempt(call, done))

    def start_demo(self, done: Callable[[], None]) -> None:
        started: list[Run] = []

        def finished(problem: str) -> None:
            if problem:
                self.problem.emit(f"The demo did not start. {problem}")
            else:
                self.open(started[0].id)
            done()

        self.attempt(lambda: started.append(self.workbench.start_demo(watched=True)), finished)

    async def _attempt(self, call: Callable[[], object], done: Callable[[str], None] | None) -> None:
        problem = ""
        try:
            await self.call(call)
        except MENDABLE as error:
            problem = str(error)
        self._listing.request()
        if self.session:
            self.session.refresh()
        if done:
            done(problem)
        elif problem:
            self.problem.emit(problem)

    async def _adopt(self, environment: Callable[[], Mapping[str, str]] | None) -> None:
        try:
            if environment:
                link, found = self.workbench.link, Workbench(self.workbench.home, await in_thread(environment)).link
                link.environ, link.keys = found.environ, found.keys
        finally:
            self._ready.set()

    async def _open(self, run_id: str) -> None:
        try:
            run = await in_thread(lambda: self.workbench.run(run_id))
            self.opening.emit(run)
            session = RunSession(run, await in_thread(lambda: read(run)))
        except (*MENDABLE, ValueError) as error:
            self._lose(run_id, str(error))
            return
        self.unreadable.pop(run.id, None)
        self.selected = self.preferences.run = run.id
        session.advanced.connect(self._advance)
        session.failed.connect(lambda why: self._lose(run.id, why))
        self._show(session)
        session.start()
        self._listing.request()
        self.save_preferences()

    def _lose(self, run_id: str, why: str) -> None:
        self.unreadable[run_id] = why
        self._show(None)

    def _show(self, session: RunSession | None) -> None:
        if self.session:
            self.session.close()
        self.session = session
        self.session_changed.emit(session)
        self.runs_changed.emit()

    async def _keep_listing(self) -> None:
        while True:
            self._listing.request()
            await asyncio.sleep(_LIST_SECONDS)

    async def _list(self) -> None:
        try:
            self._indexed = await in_thread(self._read_index)
            self._merge(self._indexed)
            self._list_problem = ""
            self._note_newer_home("")
            for kept in set(await in_thread(self.workbench.home.damaged_controls)) - self._salvaged:
                self._salvaged.add(kept)
                self.problem.emit(f"{salvage_words(kept)} Delete that file once you have looked over the memory.")
        except Newer as error:
            self._note_newer_home(str(error))
        except MENDABLE as error:
            if str(error) != self._list_problem:
                self._list_problem = str(error)
                self.problem.emit(f"The list of runs cannot be read. {error}")
        if not self._listed:
            self._listed = True
            self.first_listed.emit()

    def _note_newer_home(self, why: str) -> None:
        if why != self.newer_home:
            self.newer_home = why
            self.let_go()

    def _advance(self) -> None:
        """Mere progress waits for the next listing: many panels hear of each change."""
        if self.session:
            new = self.session.present.summary
            old = self.roster.get(new.id)
            if old and old.model_copy(update={name: getattr(new, name) for name in _PROGRESS}) != new:
                self._merge(self.roster)

    def _read_index(self) -> Roster:
        runs, before = self.workbench.runs(), self._indexed
        return before if runs == before.runs else Roster(runs, before)

    def _merge(self, roster: Roster) -> None:
        """The index lags a working run, so the open run speaks for itself."""
        if self.session:
            own = self.session.present.summary
            if (listed := self._indexed.get(own.id)) and listed.trouble:
                own = own.model_copy(update={"trouble": listed.trouble, "trouble_detail": listed.trouble_detail})
            roster = roster.with_run(own)
        if roster.runs != self.runs:
            self.roster = roster
            self.runs_changed.emit()
