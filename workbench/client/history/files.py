"""The files of a snapshot, with the reason when one cannot be shown."""

from workbench.client.run import Run
from workbench.core.errors import BadInput
from workbench.core.inputs.encoding import decode
from workbench.core.text import count
from workbench.workspace.snapshotting import trees
from workbench.workspace.snapshotting.trees import Entry


def entry_at(run: Run, tree: str, path: str) -> Entry:
    if (entry := trees.find(run.objects, tree, path)) is not None:
        return entry
    folder = path.rpartition("/")[0]
    if folder and (above := entry_at(run, tree, folder)).kind in trees.UNHELD:
        raise BadInput(f"Snapshots do not hold {folder}: it is {trees.UNHELD[above.kind]}.")
    raise BadInput(f"There is no {path} at this point of the run.")


def content(run: Run, entry: Entry, path: str) -> bytes:
    if entry.kind in trees.UNHELD:
        raise BadInput(f"Snapshots do not hold {path}: it is {trees.UNHELD[entry.kind]}.")
    if entry.kind != "file":
        what = f"a link to {trees.label(entry.ref)}" if entry.kind == "link" else "a folder"
        raise BadInput(f"{path or '.'} is {what}.")
    return run.objects.get(entry.ref)


def lines(run: Run, entry: Entry, path: str) -> list[str]:
    """Without their ends, so that a change of line ends alone is nobody's work."""
    if entry.kind == "file" and entry.size > trees.LARGEST_TEXT:
        raise BadInput(f"{path} is too large to show as text ({count(entry.size, 'byte')}).")
    if (text := decode(content(run, entry, path))) is None:
        raise BadInput(f"{path} is a binary file of {count(entry.size, 'byte')}.")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
