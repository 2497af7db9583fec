"""What a call did to files, and the images that it returned."""

from functools import partial

from PySide6.QtGui import QImage

from workbench.core.events import FilesEvent
from workbench.core.messages import Image
from workbench.core.text import count
from workbench.ui.diff.lines import FileDiff, parse
from workbench.ui.transcript.canvas.blocks import Block, Button, Code, CodeLine, Head, Picture
from workbench.ui.transcript.loader import Trouble
from workbench.ui.transcript.rows.bodies import LONGEST_BODY, MOST_LINES, words
from workbench.ui.transcript.rows.scene import Scene
from workbench.ui.widgets.pictures import read_image

_SMALL = 32  # lines; a diff this short starts open
_MOST_FILES, _MOST_IMAGES = 8, 6
_DIFF_LIMIT, _WHOLE_LIMIT = 60_000, 1_000_000
_THUMBNAIL = (800, 560)


def diffs(scene: Scene, event: FilesEvent) -> list[FileDiff] | Trouble | None:
    """None while they load."""
    run, before, tree = scene.run, event.before, event.tree
    if not (event.changed and before and tree):
        return []
    return scene.loader.get(scene.seq, (before, tree), lambda: parse(run.diff(before, tree, limit=_DIFF_LIMIT)))


def is_small(files: list[FileDiff]) -> bool:
    lines = [line for file in files for line in file.lines]
    return len(lines) <= _SMALL and sum(len(line.raw) for line in lines) <= _SMALL * 120


def file_body(scene: Scene, event: FilesEvent, file: FileDiff) -> list[Block]:
    lines = file.lines[1:] if file.lines and file.lines[0].kind == "hunk" else file.lines
    shown: list[CodeLine] = []
    room = LONGEST_BODY
    for line in lines[:MOST_LINES]:
        if (room := room - len(line.raw)) < 0:
            break
        shown.append(file.coloured(line._replace(raw="⋯") if line.kind == "hunk" else line))
    blocks: list[Block] = [Code(shown, gap=2)] if shown else []
    cut = len(shown) < len(lines) or any(line.raw.startswith("[…") for line in lines[-1:])
    return [*blocks, _whole(scene, event, "Open the whole diff")] if cut else blocks


def changes(scene: Scene, event: FilesEvent, *, may_open: bool = True) -> list[Block]:
    """One line per file, each with its diff."""
    files = diffs(scene, event)
    if isinstance(files, Trouble):
        return [words(f"{count(event.changed, 'file')} changed, but the diff cannot be shown: {files.why}", "muted")]
    if files is None:
        files = [FileDiff(change.path, change=change.change) for change in event.changes]
    blocks: list[Block] = []
    listed, small = [file for file in files if file.path][:_MOST_FILES], may_open and is_small(files)
    for file in listed:
        fold = scene.fold(f"diff {file.path}", small)
        blocks.append(Head("edit", "muted", file.title(), file.counts(), fold, gap=2))
        blocks += file_body(scene, event, file) if fold.open else []
    if event.changed > len(listed):
        blocks.append(_whole(scene, event, f"Open the diff of all {count(event.changed, 'file')}"))
    return blocks


def pictures(scene: Scene, images: tuple[Image, ...]) -> list[Block]:
    blocks: list[Block] = []
    for image in images[:_MOST_IMAGES]:
        found = scene.loader.get(scene.seq, image.ref, partial(read_image, scene.run, image.ref, _THUMBNAIL))
        if isinstance(found, QImage):
            blocks.append(Picture(found, partial(scene.enlarge, image.ref, f"Image of event {scene.seq}")))
        else:
            blocks.append(words(f"The image cannot be shown: {found.why}" if found else "Loading the image…", "muted"))
    if len(images) > _MOST_IMAGES:
        blocks.append(words(f"And {count(len(images) - _MOST_IMAGES, 'more image')}.", "muted"))
    return blocks


def _whole(scene: Scene, event: FilesEvent, label: str) -> Button:
    load = partial(scene.run.diff, event.before or "", event.tree or "", limit=_WHOLE_LIMIT)
    return Button(label, lambda: scene.open(f"Changes of event {scene.seq}", load, True), gap=4)
