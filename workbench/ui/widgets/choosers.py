"""The system's dialogs for a file or a folder. None blocks: each hands the path to `chosen`."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

Chosen = Callable[[str], object]


def choose_file(parent: QWidget, title: str, chosen: Chosen, start: str = "", kinds: str = "") -> None:
    dialog = _chooser(parent, title, chosen, start, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_folder(parent: QWidget, title: str, chosen: Chosen, start: str = "") -> None:
    dialog = _chooser(parent, title, chosen, start, "")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_new_file(parent: QWidget, title: str, chosen: Chosen, start: str, kinds: str, suffix: str) -> None:
    """It asks before it hands over a file that exists."""
    dialog = _chooser(parent, title, chosen, start, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.open()


def _chooser(parent: QWidget, title: str, chosen: Chosen, start: str, kinds: str) -> QFileDialog:
    """A `start` that is only a name lies in the home folder, since a window has no folder of its own."""
    dialog = QFileDialog(parent, title, os.path.join(Path.home(), os.path.expanduser(start)) if start else "", kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(chosen)
    return dialog
