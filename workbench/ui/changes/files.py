"""What the Changes and Result tabs share."""

from workbench.client import Run
from workbench.core.results import FileChange
from workbench.ui.diff.view import DiffView
from workbench.ui.looks import Look
from workbench.ui.tasks import MENDABLE, in_thread

_LOOKS = {
    "added": Look("plus", "Added", "good"),
    "modified": Look("edit", "Modified", "person"),
    "deleted": Look("cross", "Deleted", "bad"),
}


def change_look(change: FileChange) -> Look:
    return _LOOKS[change.change]


async def load_diff(view: DiffView, run: Run, trees: tuple[str, str], path: str) -> None:
    try:
        text = await in_thread(lambda: run.diff(*trees, path))
    except MENDABLE as error:
        view.show_message(str(error))
        return
    if text:
        view.show_diff(text)
    else:
        view.show_message("There is no text to compare.")
