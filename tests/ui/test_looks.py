import re
from pathlib import Path

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QTextDocumentFragment

import workbench.ui
from workbench.resources import resource
from workbench.ui.actions import entries
from workbench.ui.diff.lines import parse
from workbench.ui.diff.snippet import Snippet
from workbench.ui.icons import icon
from workbench.ui.looks import compact
from workbench.ui.theme import theme
from workbench.ui.widgets.text import Elided, Prose, Worded


def test_every_icon_draws_something():
    for file in resource("icons").glob("*.svg"):
        image = icon(file.stem).pixmap(16).toImage()
        assert any(image.pixelColor(x, y).alpha() for x in range(16) for y in range(16)), file.name


@pytest.mark.parametrize("size", [12, 14, 16, 22, 28])
def test_an_icon_is_drawn_for_the_very_pixels_of_a_screen_at_twice_the_scale(size):
    assert QSize(2 * size, 2 * size) in icon("check", size=size if size > 16 else None).availableSizes()


def test_code_in_a_sentence_loses_its_backticks_unless_they_may_be_part_of_it():
    assert Worded("Your check `make test` passed.").toPlainText() == "Your check make test passed."
    for text in ("One ` alone", "Your check `echo `date` now` passed.", "```"):
        assert Worded(text).toPlainText() == text


def test_the_part_of_a_line_that_changed_is_bold():
    (file,) = parse("--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,2 @@\n-x = f(1, 2)\n+x = f(1, 30)\n keep\n-gone\n")
    lines = [file.coloured(line, file.twin(number)) for number, line in enumerate(file.lines)][1:]
    assert ["".join(span.text for span in line.spans if span.bold) for line in lines] == ["2", "30", "", ""]
    assert "".join(span.text for span in lines[1].spans) == "x = f(1, 30)"


def test_a_snippet_of_a_change_has_its_bands_and_the_colours_of_its_syntax():
    snippet = Snippet("- '😀' if a else 1\n+ 2", "py", signed=True)
    removed, added = snippet.document().begin(), snippet.document().lastBlock()
    assert removed.blockFormat().background().color() == theme().diff_removed
    assert added.blockFormat().background().color() == theme().diff_added
    assert snippet.document().find("else").charFormat().foreground().color() == theme().manager


def test_sizes_of_type_are_named_and_gaps_are_even():
    stray = re.compile(r"(?:\bscale=|ui_font\()\d|\bgap=(?:[3579]|\d+[13579])\b")
    files = [file for file in Path(workbench.ui.__file__).parent.rglob("*.py") if "transcript" not in file.parts]
    assert [file.name for file in files if stray.search(file.read_text(encoding="utf-8"))] == []


def test_no_two_actions_share_a_shortcut():
    keys = [entry.keys for entry in entries() if entry.keys]
    assert len(keys) == len(set(keys))


def test_markup_is_shown_as_it_is_in_labels_prose_and_tooltips():
    text = '<img src="picture.png"><b>bold</b> &amp;'
    label = Elided(text)
    assert (label.text(), label.textFormat()) == (text, Qt.TextFormat.PlainText)
    assert QTextDocumentFragment.fromHtml(label.toolTip()).toPlainText() == text
    assert Prose(f"\x1b[31m{text}").toPlainText() == text


def test_a_word_longer_than_the_line_wraps():
    prose = Prose("x" * 300)
    assert prose.heightForWidth(200) > 5 * prose.heightForWidth(20_000)


def test_large_numbers_are_shortened():
    numbers = (0, 999, 1000, 10_049, 999_949, 999_950, 1_050_000)
    assert list(map(compact, numbers)) == ["0", "999", "1k", "10k", "999.9k", "1M", "1.05M"]
