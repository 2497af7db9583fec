"""Pages that edit plain keys: a run's defaults, for the user or a project, and what all runs share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.errors import BadInput
from workbench.store.settings.keys import GROUPS, Key
from workbench.store.settings.paths import KeyPath, Leaves
from workbench.ui.hub import Hub
from workbench.ui.settings.file_bar import open_in_editor
from workbench.ui.settings.trust import TrustOffer
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fold, Scroller
from workbench.ui.widgets.fields import LABEL_WIDTH, Field, WrongField, line
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.text import Prose, Worded

if TYPE_CHECKING:
    from workbench.client.setup.settings import SettingsBook
    from workbench.store.settings.layers import Effective
    from workbench.ui.settings.key_field import KeyField

_RUN_GROUPS = ("Model", "Caps", "Oversight", "Models for each role", "Time for each step", "Sandbox and snapshots")
_OPEN = ("Model", "Caps", "All runs together")
_YOURS = "What a new run starts with, here and at the command line. A project's own settings go over these."
_THEIRS = "Saved in the folder's .workbench.toml, which can be shared. What is not set here comes from your defaults."


class ValuesPage(QWidget):
    """It saves only the keys that were changed in it, so an edit elsewhere stays."""

    source = "user"

    def __init__(self, hub: Hub, about: str, groups: Sequence[str]) -> None:
        super().__init__()
        self._hub, self._tasks, self._about, self._groups = hub, Tasks(self), about, groups
        self.fields: dict[str, KeyField] = {}
        self.folds: dict[str, Fold] = {}
        self.error = Worded("", "bad", most_lines=6)
        self.trust = TrustOffer(lambda shown: self._act(lambda book: book.trust(shown)))
        self._read: tuple[SettingsBook, Leaves, Effective] | None = None
        self._seen: Leaves = {}
        self._body = column(gap=8)
        self._form = boxed(self._body)
        self._form.setEnabled(False)
        parts = (Prose(about, "quiet"), *self.heading(), self.error, self.trust, self._form)
        self.setLayout(column(Scroller(*parts, gap=12, margins=(20, 16, 20, 8))))

    def heading(self) -> tuple[Part, ...]:
        return ()

    def open_book(self) -> Callable[[], "SettingsBook"]:
        """What it returns runs on another thread."""
        return partial(_book, self._hub, None)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.folds:
            for title in self._groups:
                keys = [key for key in GROUPS[title] if key.label and key.name != "daily_usd"]  # that has its own page
                self.folds[title] = fold = Fold(title, partial(self._section, keys))
                fold.set_open(title in _OPEN)
                self._body.addWidget(fold)
        self.reload()

    def reload(self) -> None:
        if self.isVisible():
            self._tasks.replace(self._load())

    async def save(self) -> bool:
        changed = [field for field in self.fields.values() if field.changed]
        if not changed or not self._read:
            return True
        try:
            changes: dict[KeyPath, object] = {field.key.path: field.value() for field in changed}
            await self._hub.call(partial(self._read[0].change, changes, dict(self._seen)))
        except WrongField as wrong:
            for fold in self.folds.values():
                fold.set_open(fold.is_open or fold.isAncestorOf(wrong.field))
            wrong.field.setFocus()
            return False
        except MENDABLE as error:
            await self._load(accept_changes=True)
            self.error.say(str(error))
            return False
        await self._load(afresh=True)
        return True

    def _section(self, keys: list[Key]) -> QWidget:
        from workbench.ui.settings.key_field import KeyField

        fields = [KeyField(key) for key in keys]
        for field in fields:
            self.fields[field.key.name] = field
            if self._read:
                field.show_value(self._seen.get(field.key.path), self._read[2], self.source)
        return boxed(column(*fields, gap=10, margins=(0, 2, 0, 10)))

    def _act(self, action: Callable[["SettingsBook"], object]) -> None:
        async def act(book: "SettingsBook") -> None:
            problem = ""
            try:
                await self._hub.call(lambda: action(book))
            except MENDABLE as error:
                problem = str(error)
            await self._load()
            self.error.say(problem)

        if self._read:
            self._tasks.spawn(act(self._read[0]))

    async def _load(self, *, afresh: bool = False, accept_changes: bool = False) -> None:
        """What was typed stays. With `accept_changes`, the person knows of a rival edit and may save over it."""
        open_book, hub = self.open_book(), self._hub

        def read() -> tuple["SettingsBook", Leaves, "Effective"]:
            book = open_book()
            return book, book.written(), hub.workbench.effective(book.project or _usable_project(hub))

        try:
            self._read = _, written, found = await hub.call(read)
        except MENDABLE as error:
            told = str(error).startswith(str(hub.workbench.home.settings))  # at the foot of the dialog
            self.error.say("" if told else str(error))
            self.trust.offer(None)
            self._form.setEnabled(False)
            return
        typed = [field for field in self.fields.values() if field.changed and not afresh]
        kept = {} if accept_changes else {field.key.path: self._seen.get(field.key.path) for field in typed}
        self._seen = {path: value for path, value in (written | kept).items() if value is not None}
        for field in self.fields.values():
            if field in typed:
                field.show_origin(found, self.source)
            else:
                field.show_value(written.get(field.key.path), found, self.source)
        self.error.say("")
        self.loaded(found)
        self._form.setEnabled(True)

    def loaded(self, found: "Effective") -> None:
        self.trust.offer(None, "\n".join(found.stray_variables))


def defaults_page(hub: Hub) -> ValuesPage:
    return ValuesPage(hub, _YOURS, _RUN_GROUPS)


def shared_page(hub: Hub) -> ValuesPage:
    return ValuesPage(hub, "Live runs take a change up as they go.", ("All runs together",))


class ProjectPage(ValuesPage):
    source = "project"

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub, _THEIRS, (*_RUN_GROUPS, "Rules"))

    def heading(self) -> tuple[Part, ...]:
        browse = Button("Browse…", lambda: self.folder.browse("Choose the project's folder"))
        self.folder = Field("Folder", line("The project's folder"), browse)
        self.folder.edited.connect(lambda *_: self._tasks.replace(self._move()))
        self.distrust = Button("Stop trusting the file", lambda: self._act(lambda book: book.distrust()), "link")
        self.distrust.hide()
        open_file = Button("Open its file", lambda: self._tasks.spawn(self._open()), "link")
        return self.folder, row(open_file, self.distrust, None, gap=16, margins=(LABEL_WIDTH + 8, 0, 0, 0))

    def open_book(self) -> Callable[[], "SettingsBook"]:
        return partial(_book, self._hub, self.folder.text)

    async def _load(self, *, afresh: bool = False, accept_changes: bool = False) -> None:
        if not self.folder.text and not self._read and (usual := await self._hub.call(self._hub.project)):
            with QSignalBlocker(self.folder.editor):
                self.folder.write(self.folder.text or usual)
        await super()._load(afresh=afresh, accept_changes=accept_changes)

    def loaded(self, found: "Effective") -> None:
        self.trust.offer(found)
        self.distrust.setVisible(found.project.trusted)

    async def _open(self) -> None:
        if problem := await open_in_editor(self._hub, self.folder.text):
            self.error.say(problem)

    async def _move(self) -> None:
        """What was typed for the last folder is saved there first."""
        if await self.save():
            await self._load(afresh=True)


def _book(hub: Hub, folder: str | None) -> "SettingsBook":
    from workbench.client.setup.settings import SettingsBook

    return SettingsBook(hub.workbench, folder)


def _usable_project(hub: Hub) -> str | None:
    """Whose overrides are shown. Its own faults must not keep the user's file from being edited."""
    try:
        hub.workbench.effective(folder := hub.project())
    except BadInput:
        return None
    return folder
