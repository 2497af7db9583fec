"""What the run changed, as diffs with their code highlighted."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype

from workbench.core.errors import WorkbenchError
from workbench.core.results import FileChange
from workbench.core.text import visible
from workbench.exchange import credentials
from workbench.exchange.exporting.html.page import Page
from workbench.exchange.exporting.source import Source
from workbench.workspace.changes import diffs

ROOM = 2_500_000  # bytes of the page
MOST_FILES, MOST_NAMES = 300, 1000  # with their diffs; by name
_LONGEST_DIFF, _MOST_LINES, _OPEN_LINES = 40_000, 800, 150
_CUT = "[… the rest of this file's diff is left out …]"  # as `diffs` says it
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_CLASSES = (
    (Comment, "c"),
    (String, "s"),
    (Keyword, "k"),
    (Number, "n"),
    (Name.Function, "f"),
    (Name.Class, "f"),
    (Name.Tag, "k"),
)
_KINDS = {"+": "add", "-": "del", " ": "same"}


@dataclass
class Row:
    kind: str  # add, del, same, or note
    text: str | Markup
    old: int | None = None
    new: int | None = None


@dataclass
class Changes:
    files: int = 0
    diffs: list[Markup] = field(default_factory=list)
    others: list[FileChange] = field(default_factory=list)  # that are only named
    note: str = ""


def section(source: Source, page: Page) -> Changes:
    before, after = source.state.first_tree, source.state.tree
    if not before or not after:
        return Changes(note="This run has no snapshots of its files.")

    def made(change: FileChange) -> Markup:
        rows = _rows(source, change.path, before, after)
        added, removed = (sum(row.kind == kind for row in rows) for kind in ("add", "del"))
        if rows and rows[-1].kind == "note" and rows[-1].text == _CUT:
            added = removed = 0  # a count of the part that is shown would mislead
        return page.part("diff", change, rows, added, removed, len(rows) <= _OPEN_LINES and len(changed) <= 20)

    try:
        changed = diffs.changes(source.objects, before, after)
        shown = page.fit(map(made, changed[:MOST_FILES]), ROOM)
    except WorkbenchError as error:  # the rest of the report is still worth having
        page.left_out.append(f"The changes cannot be shown: {error}")
        return Changes(note=page.left_out[-1])
    note = page.leave_out(len(shown), len(changed), "diff", "the first")
    return Changes(len(changed), shown, changed[len(shown) :][:MOST_NAMES], note)


def _rows(source: Source, path: str, before: str, after: str) -> list[Row]:
    *folders, name = path.split("/")
    if credentials.may_hold_credentials(name) or any(folder in credentials.FOLDERS for folder in folders):
        return [Row("note", "A file of this name usually holds credentials, so its content is left out.")]
    plain = diffs.file_diff(source.objects, before, after, path, _LONGEST_DIFF)
    text = source.redactor.text(plain)
    numbered = text.count("\n") == plain.count("\n")  # a hidden private key takes its lines with it
    lines, rows, old, new = text.split("\n")[2:-1], [], 0, 0
    for line in map(visible, lines[:_MOST_LINES]):
        row = Row(_KINDS[line[0]], line[1:]) if line[:1] in _KINDS else Row("note", line)
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
        if numbered and row.kind in ("del", "same"):
            row.old, old = old, old + 1
        if numbered and row.kind in ("add", "same"):
            row.new, new = new, new + 1
        rows.append(row)
    lexer = (find_lexer_class_for_filename(name) or TextLexer)(stripnl=False)
    _highlight(rows, lexer)
    return rows + ([Row("note", _CUT)] if len(lines) > _MOST_LINES else [])


def _highlight(rows: list[Row], lexer: Lexer) -> None:
    """Each side of a hunk is lexed as a whole, so that a string or a comment of several lines is one."""
    hunks: list[list[Row]] = [[]]
    for row in rows:
        if row.kind == "note":
            hunks.append([])
        else:
            hunks[-1].append(row)
    for hunk in hunks:
        sides = [[row for row in hunk if row.kind != other] for other in ("add", "del")]
        marked = [_marked([row.text for row in side], lexer) for side in sides]
        for side, lines in zip(sides, marked, strict=True):
            for row, line in zip(side, lines, strict=True):
                row.text = line


def _marked(lines: list[str], lexer: Lexer) -> list[Markup]:
    text = "".join(f"{line}\n" for line in lines)
    tokens = list(lexer.get_tokens(text)) if lines else []
    if "".join(value for _, value in tokens) != text:  # a diff must show the very text, coloured or not
        return list(map(escape, lines))
    pieces = []
    for token, value in tokens:
        name = next((name for kind, name in _CLASSES if is_token_subtype(token, kind)), None)
        parts = (
            f'<span class="{name}">{escape(part)}</span>' if name and part else escape(part)
            for part in value.split("\n")
        )
        pieces.append("\n".join(parts))
    return list(map(Markup, "".join(pieces).split("\n")[:-1]))
