"""Markdown as blocks. It loads nothing, and HTML stays text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from workbench.ui.transcript.canvas.blocks import Block, Code, CodeLine, Head, Ink, Item, Para, Span, Spans, Table
from workbench.ui.transcript.canvas.links import web_address
from workbench.ui.transcript.rows.safe import clean, clipped
from workbench.ui.transcript.rows.syntax import highlight, highlight_growing

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

_GAP = 7
_LONGEST_PARAGRAPH = 4000
_MOST_MARKS = 400  # in one line
_MOST_COLUMNS = 12
_SCALES = {"h1": 1.25, "h2": 1.12}
_FENCE = re.compile(r"(`{3,}+(?=[^`\n]*$)|~{3,})", re.MULTILINE)
_DEEP = re.compile(r"(?m)^(?: *(?:>|[-+*] |\d+[.)] )){5}|^ {10,}[-+*] |[*_]{12}\w")
_MARKS = re.compile(r"[*_`\[\]<|~\\&]")


def markdown(text: str, ink: Ink = "text") -> list[Block]:
    """`text` is clean already."""
    return [block for chunk in _chunks(text) for block in _parsed(chunk, ink)]


def _chunks(text: str) -> Iterator[str]:
    """Pieces that parse alike on their own, so that a reply that streams parses only its last one anew."""
    lines: list[str] = []
    closing: re.Pattern[str] | None = None  # of the open fence
    for line in text.split("\n"):
        opening = None if closing else _FENCE.match(line)
        if lines and (opening or (not closing and not lines[-1].strip() and line[:1].strip())):
            yield "\n".join(lines).rstrip()
            lines = []
        lines.append(line)
        if opening:
            closing = re.compile(rf" {{0,3}}{opening[1]}+[ \t]*")
        elif closing and closing.fullmatch(line):
            yield "\n".join(lines)
            lines, closing = [], None
    yield "\n".join(lines).rstrip()


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    options = {"html": False, "maxNesting": 12}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("reference")


@lru_cache(512)
def _parsed(chunk: str, ink: Ink) -> tuple[Block, ...]:
    from markdown_it.tree import SyntaxTreeNode

    if not _FENCE.match(chunk) and _unwieldy(chunk):
        return tuple(Para((Span(clipped(line, _LONGEST_PARAGRAPH), ink),), gap=0) for line in chunk.split("\n"))
    try:
        return tuple(_blocks(SyntaxTreeNode(_parser().parse(chunk)), Span("", ink), _GAP))
    except RecursionError:
        return (Para((Span(chunk, ink),)),)


def _unwieldy(chunk: str) -> bool:
    """The parser is slow on heaps of marks, drops what is nested too deeply, and fills every gap in a table."""
    marks = [len(_MARKS.findall(line)) for line in chunk.split("\n")]
    cells = len(marks) * max(line.count("|") for line in chunk.split("\n"))
    return max(marks) > _MOST_MARKS or max(sum(marks), cells) > 3 * _MOST_MARKS or bool(_DEEP.search(chunk))


def _blocks(parent: Node, style: Span, gap: int) -> Iterator[Block]:
    for node in parent.children:
        match node.type:
            case "paragraph":
                yield Para(_inline(node, style), gap=gap)
            case "heading":
                yield Para(_inline(node, style._replace(bold=True)), _SCALES.get(node.tag, 1.0), gap + 4)
            case "fence" | "code_block":
                code = "\n".join(map(clipped, node.content.removesuffix("\n").split("\n")))
                language = node.info.strip().partition(" ")[0]
                unclosed = node.map and node.map[1] - node.map[0] == code.count("\n") + 2
                lines = (highlight_growing if unclosed else highlight)(code, language)
                yield Code([CodeLine(line) for line in lines], gap=_GAP)
            case "bullet_list" | "ordered_list":
                for index, item in enumerate(node.children):
                    marker = f"{int(node.attrs.get('start', 1)) + index}." if node.type == "ordered_list" else "•"
                    blocks = list(_blocks(item, style, 2)) or [Para(())]
                    yield Item(blocks, marker=marker, gap=2 if index else min(gap, 4))
            case "blockquote":
                yield Item(list(_blocks(node, style._replace(ink="muted"), gap)), bar=True, gap=gap)
            case "table":
                yield from _table(node, style)
            case "hr":
                yield Head("", "muted", (), rule=True)


def _table(node: Node, style: Span) -> Iterator[Block]:
    lines = [line.children for section in node.children for line in section.children]
    cells = [[_inline(cell, style._replace(bold=cell.type == "th")) for cell in line] for line in lines]
    if len(lines[0]) <= _MOST_COLUMNS:
        yield Table(cells, frozenset(at for at, cell in enumerate(lines[0]) if "right" in str(cell.attrs.get("style"))))
    else:
        bar = Span(" │ ", "muted")
        yield from (Para(tuple(span for cell in line for span in (*cell, bar))[:-1]) for line in cells)


def _inline(node: Node, style: Span) -> Spans:
    return tuple(span for child in node.children for span in _spans(child, style))


def _spans(node: Node, style: Span) -> Spans:
    match node.type:
        case "softbreak" | "hardbreak":
            return (style._replace(text="\n"),)
        case "code_inline":
            return (style._replace(text=node.content, mono=True, chip=True),)
        case "strong":
            return _inline(node, style._replace(bold=True))
        case "em":
            return _inline(node, style._replace(italic=True))
        case "s":
            return _inline(node, style._replace(strike=True))
        case "image":
            return (Span(f"[image not loaded: {node.content or node.attrs['src']}]", "muted"),)
        case "link" if address := web_address(str(node.attrs["href"])):
            return _inline(node, style._replace(ink="accent", link=address))
        case "link":
            return (*_inline(node, style), Span(f" ({node.attrs['href']})", "muted"))
    # An entity such as &#x202e; is decoded only here.
    return _inline(node, style) if node.children else (style._replace(text=clean(node.content)),)
