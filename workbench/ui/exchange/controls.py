"""The actions that bring runs in, send them out and compare them in bulk; and files that are dropped on the window."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QWidget

from workbench.ui.actions import Actions
from workbench.ui.file_opening import FileOpeningApplication
from workbench.ui.hub import Hub
from workbench.ui.widgets.windows import bring_forward

if TYPE_CHECKING:
    from workbench.ui.exchange.importing import ImportDialog
    from workbench.ui.experiments.view import Experiments


class Exchange(QObject):
    """Its dialogs are imported when they are wanted, which keeps the launch quick."""

    def __init__(self, window: QWidget, hub: Hub, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._hub = window, hub
        self._dropped: list[str] = []  # the first is being imported
        actions.bind(
            {
                "import": self._open_import,
                "export": self._open_export,
                "dataset": self._open_dataset,
                "experiments": self.open_experiments,
            }
        )
        window.setAcceptDrops(True)
        window.installEventFilter(self)
        if isinstance(app := QApplication.instance(), FileOpeningApplication):
            app.give_files_to(self.take)

    @cached_property
    def experiments(self) -> "Experiments":
        from workbench.ui.experiments.view import Experiments

        return Experiments(self._hub, self._window)

    def open_experiments(self, experiment: str | None = None) -> None:
        bring_forward(self.experiments)
        if experiment:
            self.experiments.show_experiment(experiment)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # as those of a drag's entering and moving are
            return False
        if not (paths := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete it
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self.take(paths)
        return True

    def take(self, paths: list[str]) -> None:
        if not self._dropped:
            QTimer.singleShot(0, self, self._import_next)  # once the drag has ended
        self._dropped += paths

    def _import_next(self) -> None:
        def finished() -> None:
            del self._dropped[0]
            if self._dropped:
                QTimer.singleShot(0, self, self._import_next)

        dialog = self._open_import()
        dialog.finished.connect(finished)
        dialog.take(self._dropped[0])

    def _open_import(self) -> "ImportDialog":
        from workbench.ui.exchange.importing import ImportDialog

        dialog = ImportDialog(self._hub, self._window)
        dialog.job_imported.connect(self.open_experiments)
        dialog.open()
        return dialog

    def _open_export(self) -> None:
        from workbench.ui.exchange.exporting import ExportDialog

        if session := self._hub.session:
            ExportDialog(self._hub, self._window, session.present.summary).open()

    def _open_dataset(self) -> None:
        from workbench.ui.datasets.dialog import DatasetDialog

        DatasetDialog(self._hub, self._window).open()
