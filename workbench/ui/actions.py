"""The one registry of what a person can do. Menus, toolbar, shortcuts and banners are all made from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow

from workbench.ui.hub import Hub
from workbench.ui.looks import needs_you
from workbench.ui.session import RunSession


def _of_run(test: Callable[[RunSession], object]) -> Callable[[Hub], bool]:
    return lambda hub: bool(hub.session and test(hub.session))


def _can_continue(session: RunSession) -> bool:
    summary = session.summary
    if summary.reason in ("question", "budget") or summary.behind:  # these need more than a nod
        return False
    return summary.status == "waiting" or session.state.pausing


_ANY_RUN = _of_run(lambda _: True)
_PAUSABLE = _of_run(lambda session: session.summary.going and not session.state.pausing)
_UNFINISHED = _of_run(lambda session: not session.summary.ended)


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    keys: str = ""
    icon: str = ""
    hint: str = ""
    enabled: Callable[[Hub], bool] = lambda _: True
    checkable: bool = False


# By menu; a line parts the groups.
BOOK: dict[str, tuple[tuple[Entry, ...], ...]] = {
    "&File": (
        (Entry("new_run", "New run…", "Ctrl+N", "plus", "Give the agents a goal"), Entry("demo", "Watch the demo")),
        (Entry("settings", "Providers and prices…", "Ctrl+,", "settings", "Servers, keys and prices"),),
        (Entry("close", "Close the window", "Ctrl+Q", hint="Runs go on without it"),),
    ),
    "&Run": (
        (
            Entry("continue", "Continue", "F5", "play", "Let the run go on", _of_run(_can_continue)),
            Entry("pause", "Pause", "F6", "pause", "Wait before the next action", _PAUSABLE),
            Entry("stop", "Stop…", "Shift+F5", "stop", "End the run and all its processes", _UNFINISHED),
        ),
        (
            Entry(
                "needs_you",
                "Next run that needs you",
                "F8",
                "bell",
                "Open the next run that waits for you",
                lambda hub: any(map(needs_you, hub.runs)),
            ),
        ),
        (
            Entry("copy_id", "Copy the run's id", enabled=_ANY_RUN),
            Entry("copy_folder", "Copy the folder's path", enabled=_ANY_RUN),
        ),
    ),
    "&View": (
        (
            Entry("transcript", "Transcript", "Ctrl+1", enabled=_ANY_RUN),
            Entry("changes", "Changes", "Ctrl+2", enabled=_ANY_RUN),
            Entry("result", "Result", "Ctrl+3", enabled=_ANY_RUN),
            Entry("verdicts", "Verdicts", "Ctrl+4", enabled=_ANY_RUN),
            Entry("facts", "Facts", "Ctrl+5", enabled=_ANY_RUN),
        ),
        (
            Entry("system", "Follow the system's colours", checkable=True),
            Entry("light", "Light", checkable=True),
            Entry("dark", "Dark", checkable=True),
        ),
    ),
}


def entries() -> Iterator[Entry]:
    return (entry for groups in BOOK.values() for group in groups for entry in group)


class Actions:
    def __init__(self, window: QMainWindow, hub: Hub) -> None:
        self._hub = hub
        self._actions = {entry.name: _action(entry, window) for entry in entries()}
        for title, groups in BOOK.items():
            menu = window.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()  # Qt shows none at the top
                menu.addActions([self[entry.name] for entry in group])

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, handlers: Mapping[str, Callable[[], object]]) -> None:
        """Every action needs its handler."""
        for name, action in self._actions.items():
            action.triggered.connect(lambda _=False, handler=handlers[name]: handler())

    def refresh(self) -> None:
        for entry in entries():
            self[entry.name].setEnabled(entry.enabled(self._hub))


def _action(entry: Entry, window: QMainWindow) -> QAction:
    action = QAction(entry.label, window)
    action.setIconText(entry.label.rstrip("…"))
    action.setCheckable(entry.checkable)
    action.setIconVisibleInMenu(False)
    action.setShortcut(QKeySequence(entry.keys))
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(f"{entry.hint or entry.label} ({keys})" if keys else entry.hint)
    return action
